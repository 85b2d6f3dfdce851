/** Which test an item of a list names: `"unique"`, `{ unique: { … } }` or `{ sql, … }`. */

import { type Declared, isRecord, partOf } from "../core/declared.ts";
import { type Diagnostic, Failure } from "../core/diagnostic.ts";
import { suggest } from "../core/names.ts";
import type { TeamTest } from "../project/config.ts";
import type { TestDefinition } from "./definition.ts";
import { COMMON_OPTIONS } from "./options.ts";
import { DBT_UTILS_TESTS, TESTS } from "./registry.ts";
import type { TeamTests } from "./team_tests.ts";
import { sqlTest } from "./tests/sql.ts";

type List = "column" | "table";

interface Lookup {
  list: List;
  team: Record<string, TeamTest>;
}

interface Entry {
  name: string;
  test: TestDefinition | TeamTest;
  /** Its options, not yet validated. */
  written: Declared;
}

const BY_NAME = new Map<string, TestDefinition>([
  ...Object.entries(TESTS),
  ...Object.entries(DBT_UTILS_TESTS).map(([name, test]) => [`dbt_utils.${name}`, test] as const),
]);

/** Throws a `Failure` unless the item names exactly one test that belongs in this list. */
export function readEntry(entry: Declared, { list, team }: Lookup): Entry {
  const { value } = entry;
  const refuse = (message: string, hint: string) =>
    new Failure({ code: "invalid-check", message, place: entry.placeOf(), hint });

  if (typeof value === "string") {
    const written = { value: {}, placeOf: () => entry.placeOf() };
    return { name: withoutPackage(value), test: testNamed(value, { entry, list, team }), written };
  }
  if (isRecord(value) && ("sql" in value || "assert" in value)) {
    if (list === "table") return { name: "sql", test: sqlTest, written: entry };
    throw refuse("A sql test cannot be listed under a column", 'Move it to "tests".');
  }

  const keys = isRecord(value) ? Object.keys(value) : [];
  const name = keys.find((key) => BY_NAME.has(key)) ??
    keys.find((key) => !Object.hasOwn(COMMON_OPTIONS, key));
  if (name === undefined) {
    throw refuse(
      `${Deno.inspect(value, { depth: 0, breakLength: Infinity })} names no test`,
      'Write a test as "unique", { unique: { severity: "warn" } } or { name, sql }.',
    );
  }
  const test = testNamed(name, { entry, list, team });
  const unexpected = keys.find((key) => key !== name);
  if (unexpected === undefined) {
    return { name: withoutPackage(name), test, written: partOf(entry, name) };
  }
  throw refuse(
    `"${unexpected}" cannot be in the same item as "${name}"`,
    BY_NAME.has(unexpected)
      ? "Write each test as an item of its own."
      : `Options go inside the test: { ${name}: { ${unexpected}: … } }.`,
  );
}

function withoutPackage(name: string): string {
  return name.replace(/^dbt_utils\./, "");
}

function testNamed(
  name: string,
  { entry, list, team }: Lookup & { entry: Declared },
): Entry["test"] {
  if (Object.hasOwn(team, name)) return team[name]!;
  const fits = ({ on }: TestDefinition) => on === list || on === "either";
  const test = BY_NAME.get(name);
  if (test && fits(test)) return test;
  const place = entry.placeOf();
  if (test) {
    const message = `"${name}" is a test of a ${test.on}`;
    const hint = list === "table" ? 'Move it under a column in "columns".' : 'Move it to "tests".';
    throw new Failure({ code: "invalid-check", message, place, hint });
  }
  const names = [...BY_NAME].filter(([, other]) => fits(other)).map(([known]) => known)
    .concat(Object.keys(team))
    .filter((known) => known.includes(".") === name.includes("."));
  throw new Failure({
    code: "unknown-test",
    message: `No test is named "${name}"`,
    place,
    hint: suggest(name, list === "table" ? [...names, "sql"] : names),
  });
}

/** Reports each team test that has a built-in test's name, or an argument named as a common option. */
export function takenNames({ tests, placeOf }: TeamTests): Diagnostic[] {
  const taken = (what: string, ...path: string[]) => ({
    code: "invalid-config",
    message: `Invalid config: "${path.at(-1)}" is already the name of ${what}`,
    place: placeOf("tests", ...path),
    hint: "Rename it.",
  });
  return Object.entries(tests).flatMap(([name, { args = {} }]) => [
    ...BY_NAME.has(name) || name === "sql" || name === "assert"
      ? [taken("a built-in test", name)]
      : [],
    ...Object.keys(args).filter((key) => key in COMMON_OPTIONS || /^(table|column)$/.test(key))
      .map((key) => taken("something that every test gets", name, "args", key)),
  ]);
}
