/** dbt's sources: where each table's rows are, and how fresh they must be. */

import { existsSync } from "node:fs";
import { type Declared, partOf } from "../core/declared.ts";
import { sameName } from "../core/names.ts";
import { quoteName } from "../sql/spelling.ts";
import { type Settings, settle } from "./configs.ts";
import type { Layout } from "./layout.ts";
import { type DbtNode, isEnabled } from "./nodes.ts";
import type { Profile } from "./profile.ts";
import { type Entry, entryOf, ownLayers } from "./properties.ts";
import { attempt, invalid, type Reading, unsupported } from "./reading.ts";
import { PLAIN_CSV } from "./seeds.ts";
import { rendered } from "./values.ts";
import { listAt } from "./yaml_file.ts";

export interface DbtSource {
  /** As `source()` names it: `shop.orders`. */
  label: string;
  /** Its table's name in tieout: `shop__orders`, or that of the seed which fills it. */
  name: string;
  entry: Entry;
  settings: Settings;
  /** Its entry under the config's `sources`. A seed has its own. */
  location?: { path?: string; table?: string };
}

interface Search {
  layout: Layout;
  profile: Profile;
  isServer: boolean;
  seeds: readonly DbtNode[];
  /** The sources that tieout.config.ts says where to find. */
  placed: readonly string[];
}

const BESIDE_NAME = ["tags", "meta", "freshness", "loaded_at_field"];

export function findDbtSources(groups: readonly Entry[], search: Search): DbtSource[] {
  const { layout, layout: { reading } } = search;
  return groups.flatMap((group) =>
    listAt(group, "tables").map((table) => {
      const entry = entryOf(table, group.folders);
      const settings = settle([
        ...layout.layers("sources", [...group.folders, group.name, entry.name]),
        ...ownLayers(group, BESIDE_NAME),
        ...ownLayers(entry, BESIDE_NAME),
      ], { kind: "sources", reading });
      const label = `${group.name}.${entry.name}`;
      const source = { label, name: `${group.name}__${entry.name}`, entry, settings };
      const needsPlace = settings.enabled !== false &&
        !search.placed.some((name) => sameName(name, source.name));
      return { ...source, ...needsPlace && attempt(reading, () => locate(source, group, search)) };
    })
  );
}

function locate(
  { label, name, entry, settings }: DbtSource,
  group: Entry,
  { layout: { reading }, profile: { target, databases }, isServer, seeds }: Search,
): Partial<DbtSource> {
  const text = (declared: Declared, key: string) => {
    const value = rendered(partOf(declared, key), reading);
    return value === undefined || value === null ? undefined : String(value);
  };
  const identifier = text(entry, "identifier") ?? entry.name;
  const schema = text(group, "schema") ?? group.name;
  const database = text(group, "database") ?? target.database;
  const elsewhere = `Set sources.${name}.path in tieout.config.ts to a file with its rows.`;

  const meta = { value: settings.meta, placeOf: () => entry.placeOf() };
  const external = settings.external_location ?? text(meta, "external_location");
  if (external !== undefined) {
    const fields: Record<string, string> = { name: entry.name, identifier, schema, database };
    const written = String(external).replace(/\{(\w+)\}/g, (all, key) => fields[key] ?? all);
    return { location: externalFile(written, { entry, elsewhere, reading }) };
  }

  // A project's own generate_schema_name commonly drops the target's prefix.
  const fillers = seeds.filter(({ name, settings: { alias = name, schema: own } }) =>
    sameName(String(alias), identifier) &&
    (own ? [`${own}`, `${target.schema}_${own}`] : [target.schema]).some((s) => sameName(s, schema))
  );
  const seed = fillers.find(isEnabled);
  if (seed) return { name: seed.name };

  if (isServer) {
    const parts = [...sameName(database, target.database) ? [] : [database], schema, identifier];
    const spelt = parts.map((part) => /^\w+$/.test(part) ? part : quoteName(part));
    return { location: { table: spelt.join(".") } };
  }
  const path = databases.get(database);
  if (path && existsSync(path)) return { location: { path, table: `${schema}.${identifier}` } };
  const message = `The source ${label} is in the database "${database}", which has no file here`;
  const [disabled] = fillers;
  const remedy = disabled ? `Enable the seed ${disabled.file}` : "Load it as you do for dbt";
  reading.problems.push(invalid(entry, message, `${remedy}. Or: ${elsewhere}`));
  return {};
}

const READER = /^read_(?:csv|parquet|json|ndjson)(?:_auto)?\(\s*'([^']+)'\s*(?:,(.*))?\)$/is;
/** Options of DuckDB's readers that ask for what tieout does anyway. */
const USUAL_OPTION = /^\s*(header|auto_detect)\s*:?=\s*(true|1)\s*$/i;

function externalFile(
  written: string,
  { entry, elsewhere, reading }: { entry: Entry; elsewhere: string; reading: Reading },
): DbtSource["location"] {
  const [, path = written.trim().replace(/^'(.*)'$/, "$1"), options] =
    READER.exec(written.trim()) ??
      [];
  const isPlain = options?.split(",").every((option) => USUAL_OPTION.test(option)) ?? true;
  if (isPlain && !/:\/\/|^\w*\(/.test(path)) {
    return { path, .../\.[ct]sv$/i.test(path) && PLAIN_CSV };
  }
  // The location is left out of the message: a URL may hold a key.
  const what = "an external_location that is a URL, a query or a reader with options";
  unsupported(
    { feature: "external_location", what, place: entry.placeOf(), instead: elsewhere },
    reading,
  );
}
