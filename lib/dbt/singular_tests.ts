/** The SQL files in a project's test folders, each of which fails on the rows it returns. */

import { tablesRead } from "../sql/reads.ts";
import { renderSql } from "../project/render.ts";
import { configCalls, settle } from "./configs.ts";
import type { DbtFile } from "./layout.ts";
import { type Entry, ownLayers } from "./properties.ts";
import { attempt } from "./reading.ts";
import { asWritten, optionsOf, type Testing, type TestOf } from "./testing.ts";

/** dbt keeps test definitions and unit tests' rows in these. */
const RESERVED = ["generic", "fixtures"];

export function singularTests(entries: readonly Entry[], testing: Testing): TestOf[] {
  const { layout } = testing;
  return layout.files("test", /\.sql$/i)
    .filter(({ folders: [first = ""] }) => !RESERVED.includes(first))
    .flatMap((file) => {
      const entry = entries.find(({ name }) => name === file.name);
      return attempt(layout.reading, () => translate(file, entry, testing)) ?? [];
    });
}

function translate(
  { name, path, file, folders }: DbtFile,
  entry: Entry | undefined,
  { layout, scope, disabled }: Testing,
): TestOf | undefined {
  const { reading } = layout;
  const place = { file, line: 1 };
  const origin = { value: undefined, placeOf: () => place };
  const { layers: own, config } = configCalls(place);
  const tables = new Map([...[...disabled].map((name) => [name, name] as const), ...scope.tables]);
  const text = reading.files.read(path)?.text ?? "";
  const { sql, refs } = renderSql(text, { ...scope, tables, place, functions: { config } });
  const layers = [...layout.layers("data_tests", [...folders, name]), ...ownLayers(entry), ...own];
  // dbt applies `where` only to a generic test's model.
  const { where: _, ...settings } = settle(layers, { kind: "data_tests", reading });
  if (settings.enabled === false || refs.some((name) => disabled.has(name))) return;

  // Every test belongs to a table, even one that reads none.
  const candidates = [...refs, ...tablesRead(sql).map(({ name }) => name), ...scope.tables.keys()];
  const [table = name] = candidates.flatMap((name) => scope.tables.get(name) ?? []);
  const uniqueId = `test.${layout.name}.${name}`;
  return {
    table,
    origin,
    uniqueId,
    label: name,
    sql: { ...optionsOf(settings), sql: asWritten(sql) },
  };
}
