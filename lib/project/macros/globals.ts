/**
 * The names that every template can use, in any project: its own macros, the built-in packages
 * `dbt` and `dbt_utils` (the SQL files beside this one), and dbt's `target`, `adapter` and the
 * like.
 */

import { Failure } from "../../core/diagnostic.ts";
import { nearest } from "../../core/names.ts";
import { DIALECT_MACROS } from "../../engines/dialect.ts";
import { quoteName } from "../../sql/spelling.ts";
import type { Globals } from "../../template/jinja.ts";
import { bind, type Frame, type Macro } from "../../template/runtime.ts";
import { compile } from "../../template/statements.ts";
import {
  type Callable,
  fromJs,
  native,
  PyObject,
  type PyValue,
  show,
  TemplateError,
  textOf,
  Undefined,
} from "../../template/values.ts";
import dbt from "./dbt.sql" with { type: "text" };
import dbtUtils from "./dbt_utils.sql" with { type: "text" };
import type { Macros } from "./project_macros.ts";

const QUERIES_DATABASE = new Set(
  `run_query statement load_result load_relation get_relation get_columns_in_relation get_column_values
  get_single_value get_query_results_as_dict get_filtered_columns_in_relation get_relations_by_pattern
  get_relations_by_prefix unpivot`.split(/\s+/),
);

/** dbt defines these, so `is defined` must fail rather than quietly take the other branch. */
const UNSUPPORTED_GLOBALS = new Set(
  "graph model flags modules api builtins invocation_id run_started_at dbt_version selected_resources"
    .split(" "),
);

const silent = native("msg, info?", () => "");

const CONSTANTS: Record<string, PyValue> = {
  execute: true,
  log: silent,
  print: silent,
  env_var: native("var, default?", (name, fallback) => {
    if (textOf(name).startsWith("DBT_ENV_SECRET")) {
      throw new TemplateError(
        `${name} is a secret, and SQL is logged`,
        "Use it only in a profile.",
      );
    }
    const value = Deno.env.get(textOf(name)) ?? fallback;
    if (value !== undefined) return value;
    throw new TemplateError(
      `the environment variable ${name} is not set`,
      "Set it, or give env_var() a default.",
    );
  }),
  exceptions: objectOf("exceptions", {
    warn: silent,
    raise_compiler_error: native("msg", (message) => {
      throw new Failure({
        code: "macro-error",
        message: show(message).trim(),
        hint: "A macro refused this call. Change the call as it says.",
      });
    }),
  }),
};

export function macroGlobals(macros: Macros): Globals {
  return {
    get: (name, root) => lookUp(name, { macros, root }),
    names: () => [
      ...macros.own.keys(),
      ...Object.keys(CONSTANTS),
      "target",
      "adapter",
      "dbt",
      "dbt_utils",
    ],
  };
}

interface Lookup {
  macros: Macros;
  root: Frame;
}

function lookUp(name: string, lookup: Lookup): PyValue | undefined {
  const { macros, root } = lookup;
  const own = macros.own.get(name);
  if (own) return bind(own, root);
  if (Object.hasOwn(CONSTANTS, name)) return CONSTANTS[name];
  if (name === "project_name") return macros.project;
  if (name === "target") {
    const fields = Object.entries(macros.target).map(([key, value]) => [key, fromJs(value)]);
    return objectOf(name, Object.fromEntries(fields));
  }
  if (name === "adapter") {
    return objectOf(name, {
      type: native("", () => macros.engine),
      quote: native("identifier", (identifier) => quoteName(textOf(identifier))),
      dispatch: native(
        "macro_name, macro_namespace?",
        (macro, from = null) => dispatch(textOf(macro), { ...lookup, from }),
      ),
    });
  }
  const members = name === macros.project ? macros.own : builtInPackage(name, macros.engine);
  if (members) {
    return new PyObject(name, (member) =>
      memberOf(member, { ...lookup, members }) ??
        missingMember(member, { owner: name, known: [...members.keys()] }));
  }
  if (QUERIES_DATABASE.has(name) || UNSUPPORTED_GLOBALS.has(name)) throw unsupported(name);
  return memberOf(name, { ...lookup, members: builtInPackage("dbt", macros.engine) });
}

function memberOf(
  name: string,
  { macros, root, members }: Lookup & { members?: ReadonlyMap<string, Macro> },
): Callable | undefined {
  const macro = members?.get(name);
  if (macro?.place.file !== BUILT_IN) return macro && bind(macro, root);
  const call = bind(variantOf(name, macros) ?? macro, root);
  return (args, named) => {
    try {
      return call(args, named);
    } catch (error) {
      // Without a place, the problem is reported at the user's call instead of inside our macro.
      if (error instanceof Failure && error.problem.place?.file === BUILT_IN) {
        delete error.problem.place;
      }
      throw error;
    }
  };
}

/** The project's own version of a macro for this engine, which also replaces a built-in one. */
function variantOf(name: string, { own, engine }: Macros): Macro | undefined {
  return own.get(`${engine}__${name}`) ?? own.get(`default__${name}`);
}

function dispatch(name: string, { macros, root, from }: Lookup & { from: PyValue }): PyValue {
  const variant = variantOf(name, macros);
  const members = builtInPackage(from === null ? "dbt" : textOf(from), macros.engine);
  const found = variant ? bind(variant, root) : memberOf(name, { macros, root, members });
  if (found) return found;
  throw new TemplateError(
    `no macro is named ${macros.engine}__${name} or default__${name}`,
    "Define one of them.",
  );
}

function objectOf(owner: string, fields: Record<string, PyValue>): PyObject {
  return new PyObject(
    owner,
    (name) =>
      Object.hasOwn(fields, name)
        ? fields[name]
        : missingMember(name, { owner, known: Object.keys(fields) }),
  );
}

function missingMember(
  name: string,
  { owner, known }: { owner: string; known: string[] },
): Undefined {
  return new Undefined(() => unsupported(`${owner}.${name}`, nearest(name, known)));
}

function unsupported(name: string, near?: string): TemplateError {
  if (QUERIES_DATABASE.has(name.split(".").at(-1) ?? "")) {
    return new TemplateError(
      `${name} is not supported: a template cannot ask the database`,
      "Write the values or columns out, or keep them in a variable.",
    );
  }
  return new TemplateError(
    `${name} is not available`,
    near
      ? `Did you mean "${near}"?`
      : "docs/macros.md lists what is available. You can define a macro of your own instead.",
  );
}

/** The file name in the place of every built-in macro. */
const BUILT_IN = "<built-in>";

const SOURCES = new Map([["dbt", dbt], ["dbt_utils", dbtUtils]]);
const compiled = new Map<string, ReadonlyMap<string, Macro>>();

/** A package's macros in an engine's dialect, compiled when first used. */
function builtInPackage(
  name: string,
  engine: string,
): ReadonlyMap<string, Macro> | undefined {
  const source = SOURCES.get(name);
  if (source === undefined) return;
  return compiled.getOrInsertComputed(`${engine} ${name}`, () => {
    const macros = new Map(compile(source, BUILT_IN).macros.map((macro) => [macro.name, macro]));
    for (const macro of compile(DIALECT_MACROS[engine] ?? "", BUILT_IN).macros) {
      if (macros.has(macro.name) || macro.name.startsWith("_")) macros.set(macro.name, macro);
    }
    return macros;
  });
}
