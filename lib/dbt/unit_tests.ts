/** dbt's unit tests as tieout's. */

import Papa from "papaparse";
import { type Declared, type DeclaredChecks, partOf } from "../core/declared.ts";
import { Failure } from "../core/diagnostic.ts";
import { suggest } from "../core/names.ts";
import { settle } from "./configs.ts";
import type { Layout } from "./layout.ts";
import { type Entry, ownLayers } from "./properties.ts";
import { attempt, invalid, refuseOtherKeys, unsupported } from "./reading.ts";
import { optionsOf, tableNamedBy, type Testing } from "./testing.ts";
import { rendered } from "./values.ts";
import { entriesOf, listAt, textAt, translated } from "./yaml_file.ts";

const ROWS_KEYS = ["rows", "format", "fixture"];

export function unitTests(entries: readonly Entry[], testing: Testing): DeclaredChecks[] {
  return entries.flatMap((entry) =>
    attempt(testing.layout.reading, () => translate(entry, testing)) ?? []
  );
}

function translate(entry: Entry, testing: Testing): DeclaredChecks | undefined {
  const { layout, layout: { reading }, disabled } = testing;
  const model = textAt(entry, "model") ?? "";
  const layers = layout.layers("unit_tests", [...entry.folders, model, entry.name]);
  const settings = settle([...layers, ...ownLayers(entry)], { kind: "unit_tests", reading });
  if (settings.enabled === false || disabled.has(model.toLowerCase())) return;

  const obstacles = obstaclesIn(entry);
  for (const { what, part } of obstacles) {
    unsupported({ feature: entry.name, what, place: part.placeOf() }, reading);
  }
  if (obstacles.length > 0) return;

  const given = listAt(entry, "given").map((input) => {
    refuseOtherKeys(input, { known: ["input", ...ROWS_KEYS], reading });
    const table = tableNamedBy(partOf(input, "input"), testing);
    if (table) return [table.name, rowsOf(input, { layout, table: table.name })];
    const hint = "Write input: ref('name') or input: source('group', 'name').";
    throw new Failure(invalid(input, "This input names no table", hint));
  });
  const expected = partOf(entry, "expect");
  refuseOtherKeys(expected, { known: ROWS_KEYS, reading });
  const vars = rendered(partOf(entry, "overrides", "vars"), reading);
  const test = {
    name: entry.name,
    given: Object.fromEntries(given),
    expect: rowsOf(expected, { layout }),
    tags: optionsOf(settings).tags,
    ...vars ? { vars } : {},
  };
  const uniqueId = `unit_test.${layout.name}.${model}.${entry.name}`;
  return { ...translated({ model, unit_tests: [test] }, entry), uniqueId };
}

function obstaclesIn(entry: Entry): { what: string; part: Declared }[] {
  const given = listAt(entry, "given");
  const overrides = entriesOf(partOf(entry, "overrides")).filter(([key]) => key !== "vars")
    .flatMap(([key, part]) => entriesOf(part).map(([name, part]) => ({ key, name, part })))
    // A unit test builds its model from nothing in any case.
    .filter(({ name, part }) => name !== "is_incremental" || part.value !== false);
  return [
    ...overrides.map(({ key, part }) => ({ what: `a unit test that overrides ${key}`, part })),
    ...given.filter((input) => textAt(input, "input") === "this")
      .map((part) => ({ what: 'a unit test with the input "this"', part })),
    ...[...given, partOf(entry, "expect")].filter((rows) => textAt(rows, "format") === "sql")
      .map((part) => ({ what: "a unit test whose rows are SQL", part })),
  ];
}

/** As in dbt, a seed that is given no rows has those of its file. */
function rowsOf(
  declared: Declared,
  { layout, table }: { layout: Layout; table?: string },
): unknown {
  const seed = layout.files("seed", /\.csv$/i).find(({ name }) => name === table);
  const fixture = textAt(declared, "fixture");
  const rows = fixture === undefined
    ? rendered(partOf(declared, "rows"), layout.reading) ??
      (seed && layout.reading.files.read(seed.path)?.text) ?? []
    : readFixture(fixture, { declared, layout });
  if (typeof rows !== "string") return rows;
  const { data, errors: [error] } = Papa.parse(rows.trim(), {
    header: true,
    delimiter: ",",
    skipEmptyLines: true,
    transformHeader: (name) => name.trim(),
    transform: (cell) => cell === "" ? null : cell,
  });
  if (!error) return data;
  const message = `Cannot read these rows as CSV: ${error.message}`;
  throw new Failure(invalid(declared, message, "Give each row one field for each column."));
}

function readFixture(name: string, { declared, layout }: { declared: Declared; layout: Layout }) {
  const fixtures = layout.files("test", /\.csv$/i).filter(({ folders }) =>
    folders[0] === "fixtures"
  );
  const found = fixtures.find((file) => file.name === name);
  if (found) return layout.reading.files.read(found.path)?.text;
  const hint = suggest(name, fixtures.map((file) => file.name));
  throw new Failure(invalid(partOf(declared, "fixture"), `No fixture is named "${name}"`, hint));
}
