/** The built-in packages of macros, `dbt` and `dbt_utils`. */

import { DIALECT_MACROS } from "../../engines/macros.ts";
import type { Macro } from "../../template/macro.ts";
import { compile } from "../../template/statements.ts";
import dbt from "./dbt.sql" with { type: "text" };
import dbtUtils from "./dbt_utils.sql" with { type: "text" };

/** The file of every built-in macro's place. */
export const BUILT_IN = "<built-in>";

const SOURCES = new Map([["dbt", dbt], ["dbt_utils", dbtUtils]]);
const compiled = new Map<string, ReadonlyMap<string, Macro>>();

/** A package's macros in an engine's dialect, compiled when first used. */
export function builtInPackage(
  name: string,
  engine: string,
): ReadonlyMap<string, Macro> | undefined {
  const source = SOURCES.get(name);
  if (source === undefined) return;
  const key = `${engine} ${name}`;
  if (!compiled.has(key)) {
    const macros = new Map(compile(source, BUILT_IN).macros.map((macro) => [macro.name, macro]));
    for (const macro of compile(DIALECT_MACROS[engine] ?? "", BUILT_IN).macros) {
      if (macros.has(macro.name) || macro.name.startsWith("_")) macros.set(macro.name, macro);
    }
    compiled.set(key, macros);
  }
  return compiled.get(key);
}
