/** The names that dbt gives every template: macros, packages, `target`, `adapter` and the like. */

import { Failure } from "../../core/diagnostic.ts";
import { nearest } from "../../core/names.ts";
import { quoteName } from "../../sql/spelling.ts";
import type { Frame } from "../../template/frame.ts";
import type { Globals } from "../../template/jinja.ts";
import { bind, type Macro } from "../../template/macro.ts";
import {
  type Callable,
  fromJs,
  type Item,
  Missing,
  native,
  show,
  TemplateError,
  textOf,
  Thing,
} from "../../template/values.ts";
import type { Macros } from "../../project/macros.ts";
import { BUILT_IN, builtInPackage } from "./packages.ts";

const ASKS_DATABASE = new Set(
  `run_query statement load_result load_relation get_relation get_columns_in_relation get_column_values
  get_single_value get_query_results_as_dict get_filtered_columns_in_relation get_relations_by_pattern
  get_relations_by_prefix unpivot`.split(/\s+/),
);

/** They are there in dbt, so even asking whether they are defined must fail. */
const LEFT_OUT = new Set(
  "graph model flags modules api builtins invocation_id run_started_at dbt_version selected_resources"
    .split(" "),
);

const silent = native("msg, info?", () => "");

const FIXED: Record<string, Item> = {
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
  exceptions: thing("exceptions", {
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

export function dbtGlobals(macros: Macros): Globals {
  return {
    get: (name, root) => lookUp(name, { macros, root }),
    names:
      () => [...macros.own.keys(), ...Object.keys(FIXED), "target", "adapter", "dbt", "dbt_utils"],
  };
}

interface Lookup {
  macros: Macros;
  root: Frame;
}

function lookUp(name: string, lookup: Lookup): Item | undefined {
  const { macros, root } = lookup;
  const own = macros.own.get(name);
  if (own) return bind(own, root);
  if (Object.hasOwn(FIXED, name)) return FIXED[name];
  if (name === "project_name") return macros.project;
  if (name === "target") {
    const fields = Object.entries(macros.target).map(([key, value]) => [key, fromJs(value)]);
    return thing(name, Object.fromEntries(fields));
  }
  if (name === "adapter") {
    return thing(name, {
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
    return new Thing(name, (member) =>
      memberOf(member, { ...lookup, members }) ??
        lacking(member, { owner: name, known: [...members.keys()] }));
  }
  if (ASKS_DATABASE.has(name) || LEFT_OUT.has(name)) throw unsupported(name);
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
      // With no place, the problem takes that of the call, which the user can change.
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

function dispatch(name: string, { macros, root, from }: Lookup & { from: Item }): Item {
  const variant = variantOf(name, macros);
  const members = builtInPackage(from === null ? "dbt" : textOf(from), macros.engine);
  const found = variant ? bind(variant, root) : memberOf(name, { macros, root, members });
  if (found) return found;
  throw new TemplateError(
    `no macro is named ${macros.engine}__${name} or default__${name}`,
    "Define one of them.",
  );
}

function thing(owner: string, fields: Record<string, Item>): Thing {
  return new Thing(
    owner,
    (name) =>
      Object.hasOwn(fields, name)
        ? fields[name]
        : lacking(name, { owner, known: Object.keys(fields) }),
  );
}

function lacking(name: string, { owner, known }: { owner: string; known: string[] }): Missing {
  return new Missing(() => unsupported(`${owner}.${name}`, nearest(name, known)));
}

function unsupported(name: string, near?: string): TemplateError {
  if (ASKS_DATABASE.has(name.split(".").at(-1) ?? "")) {
    return new TemplateError(
      `${name} is not supported: a template cannot ask the database`,
      "Write the values or columns out, or keep them in a variable.",
    );
  }
  return new TemplateError(
    `${name} is not available`,
    near
      ? `Did you mean "${near}"?`
      : "docs/macros.md lists what is. A macro of your own can stand in.",
  );
}
