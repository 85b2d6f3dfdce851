/** The ways in which a project changes dbt itself, and so what its tests find. */

import { partOf } from "../core/declared.ts";
import type { Macros } from "../project/macros.ts";
import type { Layout } from "./layout.ts";
import { type Reading, unsupported } from "./reading.ts";

/** dbt calls these to build a table or to run a test. No template does, so tieout never would. */
const CALLED_BY_DBT = new RegExp(
  "^(get_where_subquery|get_(unit_)?test_sql|collect_freshness|load_csv_rows|create_csv_table|" +
    "(get_)?create_(table|view)_as(_sql)?|get_(delete_insert_)?merge_sql|" +
    "get_incremental_(default|append|merge|delete_insert)_sql)$",
);

/** The entries of `warn_error_options` that take in a test's warning. */
const TEST_WARNING = /^(all|\*|LogTestResult|LogFreshnessResult|RunResultWarning(Message)?)$/;

export function refuseReplacedMacros({ own, engine }: Macros, reading: Reading): void {
  for (const { name, place } of own.values()) {
    const replaced = name.replace(new RegExp(`^(default|${engine})__`), "");
    // With its own `test_x`, a project dispatches to `default__test_x` itself.
    const isTest = replaced.startsWith("test_") && !own.has(replaced);
    if (!isTest && !CALLED_BY_DBT.test(replaced)) continue;
    const what = `a macro that replaces dbt's ${replaced}`;
    const instead = isTest ? `Name it ${replaced}, and both tools run it.` : undefined;
    unsupported({ feature: name, what, place, instead }, reading);
  }
}

export function refuseWarnError({ declared, reading }: Layout): void {
  const flags = partOf(declared, "flags");
  const options = partOf(flags, "warn_error_options");
  const raised = ["error", "include"].flatMap((key) => partOf(options, key).value ?? []);
  const flag = raised.some((name) => TEST_WARNING.test(String(name)))
    ? options
    : partOf(flags, "warn_error");
  if (!flag.value) return;
  unsupported({
    feature: "warn_error",
    what: "a flag that turns warnings into errors",
    place: flag.placeOf(),
    instead: "Pass --warn-error in its place.",
  }, reading);
}
