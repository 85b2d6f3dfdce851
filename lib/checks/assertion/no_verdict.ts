/**
 * Whether an assertion that did not fail has checked anything. `assert.equal(…)` and a `find` with
 * no match both give undefined, so only the function's code tells them apart. A call that cannot be
 * followed, as of a library, is taken to be a check that throws.
 */

import { parseExpression } from "@babel/parser";
import type * as t from "@babel/types";
import { Failure } from "../../core/diagnostic.ts";
import type { Origin } from "../../project/module_file.ts";
import { childrenOf } from "../../project/repeated_keys.ts";
import { type Definitions, definitionsIn } from "./definitions.ts";

/** What an assertion gave back. An `instance` is an object of some class, as chai returns. */
export type Returned = "true" | "nothing" | "instance" | "function" | "data";

type Call = t.CallExpression | t.OptionalCallExpression | t.NewExpression;

/** Methods of the language's own values. Libraries have a `match` too, so that one is left out. */
const METHODS = new Set(
  [Array, String, Number, Object, Map, Set, Date, RegExp, Promise, Iterator]
    .flatMap(({ prototype }) => Object.getOwnPropertyNames(prototype))
    .filter((name) => name !== "match"),
);
/** Globals that are not called for what they throw, unlike `BigInt`, `URL` or `JSON.parse`. */
const GLOBALS =
  /^(console|Math|Object|Array|Number|String|Boolean|Set|Map|Date|Promise|\w*Error|isNaN|isFinite|parse(Int|Float))$/;
/** Functions of libraries that return their verdict. */
const PREDICATES = /^(isDeepStrictEqual|isEqual|safeParse)$/;
const CHANGES =
  /^(push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|add|set\w*|delete|clear|assign|freeze|define\w+|exec)$/;
const COMPARISON = /^([=!]==?|[<>]=?|in|instanceof)$/;
/** Properties that start a chain in which reading a property asserts, as in `x.should.be.true`. */
const CHAIN_STARTS = /^(should|must|to)$/;
/** Parts of a chain that check nothing unless they are called or followed by more. */
const UNFINISHED = new RegExp(
  "^(to([A-Z]\\w*)?|should|be|have|not|deep|an?|eq|eqls?|equals?|above|below|least|most|within|" +
    "[gl]te?|(greater|less)Than\\w*|includes?|contains?|match|length(Of)?|property|keys|members|" +
    "oneOf|closeTo|satisfy|throws?|resolves|rejects)$",
);

const RETURN_OR_THROW =
  "Return true or false, as in rows.some(…) or rows.length === 0, or throw to fail.";

/** Throws a `Failure` if the function with this code, having returned that, gave no verdict. */
export function requireVerdict(
  code: string,
  { returned, origin }: { returned: Returned; origin: Origin },
): void {
  const refuse = (what: string, hint = RETURN_OR_THROW) => {
    throw new Failure({ code: "no-verdict", message: `The assertion ${what}`, hint });
  };
  if (returned === "data") {
    refuse("returned data, which says neither that it passed nor that it failed");
  }
  if (returned === "function") {
    refuse("returned a function without calling it", "Call it, as in expect(n).toBe(2).");
  }
  const assertion = parseFunction(code);
  if (!assertion) return;
  const analysis = new Analysis(definitionsIn(origin));
  const flaw = analysis.flawIn(assertion);
  if (flaw) refuse(flaw.what, flaw.hint);
  if (returned === "true") return;
  if (returned === "nothing" && !analysis.mayReturnNothing(assertion)) {
    refuse("returned undefined or an empty list in place of a verdict");
  }
  if (!analysis.canFail(assertion)) {
    refuse(
      "gave no verdict, and has no way to fail",
      `Look for a missing return. ${RETURN_OR_THROW}`,
    );
  }
}

interface Flaw {
  what: string;
  hint: string;
}

const FLAWS = {
  dropped: {
    what: "works out a result and drops it",
    hint: "Return it, or pass it to assert(). In place of forEach, return rows.every(…).",
  },
  unfinished: {
    what: "has an expectation whose matcher is missing or never called",
    hint: "Finish it, as in expect(n).toBe(2) or expect(n).to.equal(2).",
  },
  unawaited: {
    what: "does not wait for one of its promises",
    hint:
      "Add await. In place of an async forEach, use for … of or await Promise.all(rows.map(…)).",
  },
  logged: {
    what: "calls console.assert, which only prints",
    hint: 'Use assert from "node:assert/strict".',
  },
} satisfies Record<string, Flaw>;

class Analysis {
  readonly #definitions: Definitions;
  /** The helpers that are being followed, as one may call itself. */
  readonly #visiting = new Set<t.Node>();

  constructor(definitions: Definitions) {
    this.#definitions = definitions;
  }

  /** A part of the function, or of a helper, that looks like a check and is none. */
  flawIn(fn: t.Function): Flaw | undefined {
    for (const node of this.#reached(fn, { withCaught: true })) {
      if (isCall(node) && rootOf(node) === "console" && nameOf(node.callee) === "assert") {
        return FLAWS.logged;
      }
      if (isFunction(node) && returnsOf(node).some((one) => one && this.#isUnfinished(one))) {
        return FLAWS.unfinished;
      }
      const callback = isCall(node) && nameOf(node.callee) === "forEach" && this.#callbackOf(node);
      if (callback && callback.async) return FLAWS.unawaited;
      if (callback && returnsOf(callback).some(isComparison)) return FLAWS.dropped;
      const flaw = node.type === "ExpressionStatement" &&
        this.#flawOfUnused(withoutTypes(node.expression));
      if (flaw) return flaw;
    }
  }

  /** It can throw on purpose, or it fails by `return false` and passes by returning nothing. */
  canFail(fn: t.Function): boolean {
    if (this.#canThrow(fn)) return true;
    const returns = returnsOf(fn);
    const isFalse = (node?: t.Node): boolean => {
      if (node?.type === "ConditionalExpression") {
        return isFalse(node.consequent) || isFalse(node.alternate);
      }
      const helper = node && isCall(node) && this.#functionOf(node.callee);
      if (helper) return this.#following(helper, () => this.canFail(helper)) ?? false;
      return node?.type === "BooleanLiteral" && !node.value;
    };
    const skipsOnPurpose = returns.includes(undefined) &&
      returns.some((node) => node && node.type !== "BooleanLiteral");
    return skipsOnPurpose || returns.some(isFalse);
  }

  /** Whether undefined from it means that a check passed, and never that a value was missing. */
  mayReturnNothing(fn: t.Function): boolean {
    return this.#following(fn, () => returnsOf(fn).every((node) => this.#mayBeNothing(node))) ??
      true;
  }

  #mayBeNothing(written: t.Node | null | undefined): boolean {
    if (!written) return true;
    const node = awaited(written);
    switch (node.type) {
      case "BooleanLiteral":
      case "BinaryExpression":
      case "UnaryExpression":
        return true;
      case "Identifier": {
        const value = this.#definitions.get(node.name);
        if (!value) return node.name === "undefined";
        return this.#following(value, () => this.#mayBeNothing(value)) ?? false;
      }
      case "ConditionalExpression":
        return this.#mayBeNothing(node.consequent) && this.#mayBeNothing(node.alternate);
      case "SequenceExpression":
        return this.#mayBeNothing(node.expressions.at(-1));
      case "LogicalExpression":
        // `row && row.n > 0` is undefined when there is no row.
        return this.#mayBeNothing(node.right) &&
          (node.operator !== "&&" || this.#mayBeNothing(node.left) || this.#canThrow(node.right));
      case "ArrayExpression":
        return node.elements.every((element) => this.#mayBeNothing(element));
      case "SpreadElement":
        return this.#mayBeNothing(node.argument);
      case "MemberExpression":
        return isChain(node);
      case "CallExpression":
      case "NewExpression":
        break;
      default:
        return false;
    }
    const helper = this.#functionOf(node.callee);
    if (helper) return this.mayReturnNothing(helper);
    const name = nameOf(node.callee);
    if (!this.#isBuiltIn(node) || /^(forEach|Promise|catch|finally)$/.test(name)) return true;
    if (/^(every|some|includes|has|test)$/.test(name)) return true;
    if (rootOf(node) === "Promise" && /^(all|resolve)$/.test(name)) {
      return this.#mayBeNothing(node.arguments[0]);
    }
    if (!/^(map|flatMap|then)$/.test(name)) return false;
    const callback = this.#callbackOf(node);
    return !callback || this.mayReturnNothing(callback);
  }

  /** For an expression that is used as a statement. */
  #flawOfUnused(node: t.Node): Flaw | undefined {
    if (this.#isUnfinished(node)) return FLAWS.unfinished;
    if (isCall(node)) {
      const name = nameOf(node.callee);
      const isAsync = this.#functionOf(node.callee)?.async ||
        name === "map" && this.#callbackOf(node)?.async ||
        chainOf(node).some((part) => /^(then|resolves|rejects|doesNotReject)$/.test(part));
      if (isAsync && this.#canThrow(node)) return FLAWS.unawaited;
    }
    // These are how a variable is marked as used.
    if (node.type === "Identifier" || node.type === "UnaryExpression" && node.operator === "void") {
      return;
    }
    if (this.#isPredicate(node) || !this.#canThrow(node) && !this.#changesAnything(node)) {
      return FLAWS.dropped;
    }
  }

  #isUnfinished(node: t.Node): boolean {
    const [root = "", ...names] = chainOf(node);
    const source = this.#definitions.get(root);
    const imported = source?.type === "ImportDeclaration" &&
      source.specifiers.find(({ local }) => local.name === root);
    const exported = imported && imported.type === "ImportSpecifier"
      ? nameOf(imported.imported)
      : "";
    if (isCall(node)) {
      return !!imported && (names.length > 0 ? names.join() : exported || root) === "expect";
    }
    const isExpectation = [root, exported, ...names].includes("expect") || names.includes("should");
    return isExpectation && UNFINISHED.test(nameOf(node));
  }

  /** The expression is there for its true or false value, whatever else it calls. */
  #isPredicate(node: t.Node): boolean {
    if (!isCall(node)) return isComparison(node);
    const helper = this.#functionOf(node.callee);
    if (helper) return returnsOf(helper).some(isComparison);
    if (nameOf(node.callee) !== "every") return PREDICATES.test(nameOf(node.callee));
    // As a loop, `every` gets past its first row only if the callback returns something true.
    const callback = this.#callbackOf(node);
    return !callback ||
      !returnsOf(callback).some((one) =>
        one?.type === "BooleanLiteral"
          ? one.value
          : one && chainOf(one).some((name) => CHAIN_STARTS.test(name))
      );
  }

  #canThrow(root: t.Node): boolean {
    return this.#reached(root, { withCaught: false }).some((node) => {
      if (node.type === "ThrowStatement" || node.type === "TaggedTemplateExpression") return true;
      if (!isCall(node)) return isChain(node);
      if (this.#functionOf(node.callee)) return false;
      if (!this.#isBuiltIn(node)) return true;
      // As in `rows.forEach(assertPositive)`, where that comes from a library.
      const [callback] = node.arguments;
      return /^(forEach|map|then)$/.test(nameOf(node.callee)) && !!callback &&
        !this.#functionOf(callback) && !GLOBALS.test(rootOf(callback));
    });
  }

  #changesAnything(root: t.Node): boolean {
    return this.#reached(root, { withCaught: true }).some((node) => {
      if (node.type === "UnaryExpression") return node.operator === "delete";
      if (!isCall(node)) {
        return /^(Assignment|Update|Await|Yield|Import)Expression$/.test(node.type);
      }
      if (this.#functionOf(node.callee)) return false;
      return !this.#isBuiltIn(node) || rootOf(node) === "console" ||
        CHANGES.test(nameOf(node.callee));
    });
  }

  #isBuiltIn({ callee }: Call): boolean {
    const [root, name] = [rootOf(callee), nameOf(callee)];
    if (PREDICATES.test(name)) return true;
    if (this.#definitions.get(root)?.type === "ImportDeclaration") return false;
    if (GLOBALS.test(root) && !this.#definitions.has(root) && chainOf(callee).length <= 2) {
      return name !== "reject";
    }
    return withoutTypes(callee).type !== "Identifier" &&
      (METHODS.has(name) || name === "stringify");
  }

  /**
   * All the code that can run under `root`: callbacks and helpers, but no function that is only
   * defined. Without `withCaught`, it leaves out each `try` block that has a `catch`.
   */
  #reached(root: t.Node, { withCaught }: { withCaught: boolean }): t.Node[] {
    const reached = new Set([root]);
    for (const node of reached) {
      const skipped = node.type === "TryStatement" && node.handler && !withCaught && node.block;
      for (const child of childrenOf(node)) {
        if (child !== skipped && !isFunction(child)) reached.add(child);
      }
      for (const part of isCall(node) ? [node.callee, ...node.arguments] : []) {
        const fn = this.#functionOf(part);
        if (fn) reached.add(fn);
      }
    }
    return [...reached];
  }

  #callbackOf(call: Call): t.Function | undefined {
    return call.arguments[0] && this.#functionOf(call.arguments[0]);
  }

  #functionOf(written: t.Node): t.Function | undefined {
    const node = withoutTypes(written);
    const value = node.type === "Identifier" ? this.#definitions.get(node.name) : node;
    const fn = value && withoutTypes(value);
    return fn && isFunction(fn) ? fn : undefined;
  }

  /** Undefined if `node` is being followed already. */
  #following(node: t.Node, judge: () => boolean): boolean | undefined {
    if (this.#visiting.has(node)) return;
    this.#visiting.add(node);
    const result = judge();
    this.#visiting.delete(node);
    return result;
  }
}

/** Undefined for a bound or native function, whose code is not given. */
function parseFunction(code: string): t.Function | undefined {
  // A method, `assert(rows) { … }`, parses only inside an object.
  for (const text of [code, `{${code}}`]) {
    try {
      const node = parseExpression(text, { sourceType: "module" });
      const fn = node.type === "ObjectExpression" ? node.properties[0] : node;
      if (fn && isFunction(fn)) return fn;
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
    }
  }
}

/** What the function returns, with undefined for each `return;`. */
function returnsOf(fn: t.Function): (t.Node | undefined)[] {
  const within = (node: t.Node): (t.Node | undefined)[] => {
    if (node.type === "ReturnStatement") {
      return [node.argument ? awaited(node.argument) : undefined];
    }
    return isFunction(node) ? [] : childrenOf(node).flatMap(within);
  };
  return fn.body.type === "BlockStatement" ? within(fn.body) : [awaited(fn.body)];
}

/** The names in `a.b().c`, from the first. A part with no name is empty. */
function chainOf(written: t.Node): string[] {
  const node = withoutTypes(written);
  if (node.type === "Identifier") return [node.name];
  if (isCall(node)) return chainOf(node.callee);
  if (node.type !== "MemberExpression" && node.type !== "OptionalMemberExpression") return [""];
  const { object, property, computed } = node;
  return [...chainOf(object), !computed && property.type === "Identifier" ? property.name : ""];
}

function rootOf(node: t.Node): string {
  return chainOf(node)[0]!;
}

function nameOf(node: t.Node): string {
  return chainOf(node).at(-1)!;
}

function isChain(node: t.Node): boolean {
  return node.type === "MemberExpression" &&
    chainOf(node).slice(1, -1).some((name) => CHAIN_STARTS.test(name));
}

function isComparison(node: t.Node | undefined): boolean {
  if (node?.type === "LogicalExpression") return isComparison(node.right);
  if (node?.type === "UnaryExpression") return node.operator === "!";
  return node?.type === "BinaryExpression" && COMPARISON.test(node.operator);
}

function isCall(node: t.Node): node is Call {
  return /^(Call|OptionalCall|New)Expression$/.test(node.type);
}

function isFunction(node: t.Node): node is t.Function {
  return /^((Arrow)?FunctionExpression|FunctionDeclaration|(Object|Class\w*)Method)$/.test(
    node.type,
  );
}

/** Without the types around it, which a helper's source still has. */
function withoutTypes(node: t.Node): t.Node {
  const isTyped = node.type === "TSAsExpression" || node.type === "TSSatisfiesExpression" ||
    node.type === "TSNonNullExpression";
  return isTyped ? withoutTypes(node.expression) : node;
}

function awaited(written: t.Node): t.Node {
  const node = withoutTypes(written);
  return node.type === "AwaitExpression" ? awaited(node.argument) : node;
}
