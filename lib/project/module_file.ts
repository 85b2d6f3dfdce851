/** A TypeScript module's default export as a declaration. */

import { pathToFileURL } from "node:url";
import { parse } from "@babel/parser";
import type { Node, Program } from "@babel/types";
import { type Declared, isRecord } from "../core/declared.ts";
import { Failure, messageOf, type Place, placeAt } from "../core/diagnostic.ts";
import { sha256 } from "../core/hash.ts";
import { limitProblem, LIMITS, requireShallow } from "../core/limits.ts";
import type { TextFile } from "./files.ts";
import { mayReadOutside, requireCurrentHelpers } from "./imported_code.ts";
import { awaitOwnCode, LOAD_SECONDS } from "./own_code.ts";
import { refuseRepeatedKeys } from "./repeated_keys.ts";

/** Where a function was exported, so that another process can find it. */
export interface Origin {
  source: TextFile;
  program: Program;
  /** What to import. */
  address: string;
  /** The keys that lead to it from the default export. */
  path: string[];
}

const ORIGINS = new WeakMap<object, Origin>();

/** For a function in the value that `declaredInModule` gave. */
export function originOf(exported: object): Origin {
  const origin = ORIGINS.get(exported);
  if (origin) return origin;
  throw new Error("This function was not exported by a project's module");
}

export async function declaredInModule(source: TextFile): Promise<Declared> {
  const { file } = source;
  const program = parseModule(source);
  refuseRepeatedKeys(program, source);
  requireCurrentHelpers(source);
  const address = addressOf(source);
  const exports = await awaitOwnCode(() => importModule(address, file), {
    subject: `Loading ${file}`,
    seconds: LOAD_SECONDS,
    place: { file, line: 1 },
    hint: "Look for an await of a promise that is never resolved.",
  });
  if (exports.default === undefined) {
    throw new Failure({
      code: "no-default-export",
      message: `${file} has no default export`,
      place: { file, line: 1 },
      hint: "Write `export default { … }`. Start a helper file's name with _ to have it ignored.",
    });
  }
  requireShallow(exports.default, { of: file, place: { file, line: 1 } });
  const unused = Object.keys(exports).find((name) => isUnusedCheck(exports[name], exports.default));
  if (unused !== undefined) {
    throw new Failure({
      code: "unread-checks",
      message: `The export "${unused}" would not be run: only the default export is`,
      place: placeAt(source.text, { file, offset: Math.max(0, source.text.indexOf(unused)) }),
      hint: `List it there: export default [${unused}, …].`,
    });
  }
  recordOrigins(exports.default, { source, program, address, path: [] });
  return {
    value: exports.default,
    placeOf: (...path) => {
      const { line = 1, column = 0 } = locate(program, path)?.loc?.start ?? {};
      return { file, line, column: column + 1 };
    },
  };
}

function recordOrigins(value: unknown, origin: Origin): void {
  if (typeof value === "function") ORIGINS.set(value, origin);
  if (typeof value !== "object" || value === null) return;
  for (const [key, part] of Object.entries(value)) {
    recordOrigins(part, { ...origin, path: [...origin.path, key] });
  }
}

function isUnusedCheck(exported: unknown, used: unknown): boolean {
  return [exported].flat().some((item) =>
    isRecord(item) && ("model" in item || "session" in item) && ![used].flat().includes(item)
  );
}

function parseModule({ file, text }: TextFile): Program {
  try {
    return parse(text, { sourceType: "module", plugins: ["typescript"] }).program;
  } catch (error) {
    // The parser recurses, and runs out of stack far past the limit.
    if (error instanceof RangeError) {
      const size = { of: file, found: LIMITS.nesting.most + 1, isPartial: true };
      throw new Failure(limitProblem(LIMITS.nesting, { ...size, place: { file, line: 1 } }));
    }
    const [, cause, line, column] = /^(.*?)\.? \((\d+):(\d+)\)$/s.exec(messageOf(error)) ?? [];
    throw new Failure({
      code: "invalid-typescript",
      message: `Cannot read ${file}: ${cause ?? messageOf(error)}`,
      place: { file, line: Number(line ?? 1), column: Number(column ?? 0) + 1 },
      hint: "Look for a missing comma, quote or bracket just before this.",
    });
  }
}

/**
 * Deno keeps a module for the life of the process, so an edited file needs another address. One that
 * reads other files or the clock needs a new address every time.
 */
function addressOf({ path, text }: TextFile): string {
  const version = mayReadOutside(text) ? crypto.randomUUID() : sha256(text).slice(0, 16);
  return `${pathToFileURL(path).href}?${version}`;
}

async function importModule(address: string, file: string): Promise<Record<string, unknown>> {
  try {
    return await import(address);
  } catch (error) {
    const trace = error instanceof Error ? `${error.stack}` : "";
    const [, line = "1", column] = /^:(\d+):(\d+)/.exec(trace.split(address)[1] ?? "") ?? [];
    const place: Place = { file, line: Number(line), ...column && { column: Number(column) } };
    throw new Failure({
      code: "module-failed",
      message: `Cannot load ${file}: ${messageOf(error).split("\n")[0]}`,
      place,
      hint:
        "The file is run to get its default export. Correct the code or the import that failed.",
    });
  }
}

/** Follows `path` through the literals of the default export, as far as they go. */
function locate(program: Program, path: PropertyKey[]): Node | undefined {
  const exported = program.body.find((node) => node.type === "ExportDefaultDeclaration");
  let found: Node | undefined = exported?.declaration;
  let value: Node | undefined = found;
  for (const key of path) {
    const member: Node | undefined = value && memberOf(literalOf(value, program), key);
    if (!member) break;
    found = member;
    value = member.type === "ObjectProperty" ? member.value : member;
  }
  return found;
}

function memberOf(node: Node, key: PropertyKey): Node | undefined {
  if (node.type === "ArrayExpression") {
    // From a spread on, positions in the text and in the value no longer agree.
    const upTo = node.elements.slice(0, Number(key) + 1);
    return upTo.find((item) => item?.type === "SpreadElement") ?? upTo[Number(key)] ?? undefined;
  }
  if (node.type !== "ObjectExpression") return;
  return node.properties.findLast((property) =>
    property.type !== "SpreadElement" &&
    (property.key.type === "Identifier" && property.key.name === key ||
      property.key.type === "StringLiteral" && property.key.value === key)
  );
}

/** Sees through `satisfies`, `as` and the name of a top-level constant. */
function literalOf(node: Node, program: Program): Node {
  if (node.type === "TSSatisfiesExpression" || node.type === "TSAsExpression") {
    return literalOf(node.expression, program);
  }
  if (node.type !== "Identifier") return node;
  const definition = program.body
    .flatMap((statement) => statement.type === "VariableDeclaration" ? statement.declarations : [])
    .find(({ id }) => id.type === "Identifier" && id.name === node.name)?.init;
  return definition ? literalOf(definition, program) : node;
}
