/** The tests that YAML lists under a table or a column, as tieout's own. */

import { type Declared, isRecord, itemsOf, partOf } from "../core/declared.ts";
import { Failure } from "../core/diagnostic.ts";
import { quoteName } from "../sql/spelling.ts";
import { renderGenericTest } from "../project/generic_test.ts";
import { configCalls, type Settings, settle } from "./configs.ts";
import { coreTestSql } from "./core_tests.ts";
import type { Entry } from "./properties.ts";
import { attempt, invalid, type Reading, unsupported, words } from "./reading.ts";
import { asWritten, optionsOf, tableNamedBy, type Testing, type TestOf } from "./testing.ts";
import { genericTestId } from "./unique_ids.ts";
import { entriesOf, listAt, textAt } from "./yaml_file.ts";

/** Before `config:` and `arguments:`, settings and arguments stood side by side. */
const SETTINGS = words(`
  severity tags enabled where limit warn_if error_if fail_calc store_failures store_failures_as
  meta database schema alias
`);
const FRAME = words("name description test_name config arguments");

/** A source has a `label`. */
export function genericTests(
  { name: table, entry, label: source }: { name: string; entry?: Entry; label?: string },
  testing: Testing,
): TestOf[] {
  if (!entry) return [];
  const columns = listAt(entry, "columns").map((holder) => {
    const name = textAt(holder, "name") ?? "";
    return { holder, column: partOf(holder, "quote").value ? quoteName(name) : name };
  });
  return [...columns, { holder: entry, column: undefined }].flatMap(({ holder, column }) =>
    [...listAt(holder, "tests"), ...listAt(holder, "data_tests")].flatMap((item) => {
      const tags = column === undefined
        ? []
        : [...listAt(holder, "tags"), ...listAt(partOf(holder, "config"), "tags")];
      const site = {
        table,
        source,
        column,
        folders: entry.folders,
        tags: tags.map(({ value }) => value),
      };
      return attempt(testing.layout.reading, () => translate(item, site, testing)) ?? [];
    })
  );
}

interface Site {
  table: string;
  source?: string;
  column?: string;
  folders: string[];
  tags: unknown[];
}

function translate(item: Declared, site: Site, testing: Testing): TestOf | undefined {
  const { layout, layout: { reading }, scope, strict } = testing;
  const { type, body } = spelling(item);
  const outside = entriesOf(body).filter(([key]) => !FRAME.includes(key));
  const inherited = settleTest(layout.layers("data_tests", site.folders), reading);
  const own = settleTest([
    { ...item, value: { tags: site.tags } },
    { ...body, value: valuesOf(outside.filter(([key]) => SETTINGS.includes(key))) },
    partOf(body, "config"),
  ], reading);
  const settings = overlay(inherited, own);
  if (settings.enabled === false) return;

  const written = [
    ...outside.filter(([key]) => !SETTINGS.includes(key)),
    ...entriesOf(partOf(body, "arguments")),
  ];
  const given = written.filter(([key]) => key !== "column_name");
  const tables = new Map(given.map(([key, part]) => [key, tableNamedBy(part, testing)]));
  if ([...tables.values()].some((table) => table?.enabled === false)) return;

  const { table } = site;
  const column = site.column ?? valuesOf(written).column_name?.toString();
  const plainColumn = column?.match(/^(?:"([^"]+)"|([\p{L}\w$]+))$/u)?.slice(1).find(Boolean);
  const kind = type.replace(new RegExp(`^(dbt|dbt_utils|${RegExp.escape(layout.name)})\\.`), "");
  const label = column === undefined ? kind : `${plainColumn ?? column}.${kind}`;
  const name = textAt(body, "name");
  const unrendered = { ...valuesOf(written), ...site.column && { column_name: site.column } };
  const uniqueId = genericTestId({
    project: layout.name,
    target: site,
    type,
    name,
    args: unrendered,
  });
  const found = { table, origin: item, name, label, uniqueId };
  const place = item.placeOf();
  const { where: filter, ...others } = settings;
  const where = filter ? String(filter) : undefined;

  if (!/^dbt(_utils)?\./.test(type) && scope.macros?.own.has(`test_${kind}`)) {
    const { layers, config } = configCalls(place);
    const call = { model: table, column, args: valuesOf(given), where, config, scope, place };
    const sql = renderGenericTest(kind, call);
    // The test's own config() wins over dbt_project.yml, and loses to the YAML entry.
    const { where: _, ...all } = overlay(inherited, settleTest(layers, reading), own);
    if (all.enabled === false) return;
    return { ...found, sql: { ...optionsOf(all), sql: asWritten(sql) } };
  }
  if (kind.includes(".")) {
    const [feature = ""] = kind.split(".");
    return void unsupported({ feature, what: `the test ${kind}`, place }, reading);
  }

  const args = Object.fromEntries(
    given.map(([key, part]) => [key, tables.get(key)?.name ?? argumentOf(part, reading)]),
  );
  const sql = column === undefined || plainColumn
    ? undefined
    : coreTestSql(kind, { table, where, expression: column, args, strict });
  if (sql !== undefined) return { ...found, sql: { ...optionsOf(others), sql } };
  return {
    ...found,
    kind,
    column: plainColumn ?? column,
    options: { ...args, ...optionsOf(settings) },
  };
}

function settleTest(layers: readonly Declared[], reading: Reading): Settings {
  return settle(layers, { kind: "data_tests", reading });
}

/** Later settings win, but tags add up. */
function overlay(...all: Settings[]): Settings {
  return Object.assign({}, ...all, { tags: all.flatMap(({ tags }) => tags ?? []) });
}

/** A whole value such as `{{ var('states') }}` is the variable itself, which may be no text. */
function argumentOf(part: Declared, reading: Reading): unknown {
  const { value } = part;
  if (Array.isArray(value)) return itemsOf(part).map((item) => argumentOf(item, reading));
  const [, call] = typeof value === "string" &&
      /^\s*(?:\{\{)?\s*((?:env_)?var\([^{}]*\))\s*(?:\}\})?\s*$/.exec(value) || [];
  return call ? reading.render(`{{ ${call} }}`, part.placeOf()) : value;
}

/** `unique`, `{ unique: { … } }` and `{ test_name: unique, … }` are one test. */
function spelling(item: Declared): { type: string; body: Declared } {
  if (typeof item.value === "string") return { type: item.value, body: { ...item, value: {} } };
  const named = textAt(item, "test_name");
  if (named) return { type: named, body: item };
  const [[type, body] = [], ...others] = entriesOf(item);
  if (type && body && others.length === 0 && isRecord(body.value ?? {})) return { type, body };
  const hint = "Write a test's name, and indent its settings further than that name.";
  throw new Failure(invalid(item, "This item is not one test", hint));
}

function valuesOf(entries: [string, Declared][]): Record<string, unknown> {
  return Object.fromEntries(entries.map(([key, { value }]) => [key, value]));
}
