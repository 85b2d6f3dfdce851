/** dbt's layers of settings: each folder's in dbt_project.yml, then a YAML entry's, then a file's. */

import { type Declared, isRecord, partOf } from "../core/declared.ts";
import type { Place } from "../core/diagnostic.ts";
import { suggest } from "../core/names.ts";
import { attempt, invalid, type Reading, unsupported, words } from "./reading.ts";
import { plain, rendered } from "./values.ts";
import { entriesOf } from "./yaml_file.ts";

export type Kind = "models" | "seeds" | "sources" | "data_tests" | "unit_tests";

/** Only the settings that tieout acts on, with their Jinja rendered. */
export type Settings = Record<string, unknown>;

/** These describe a table, or say where and how it is stored. They change no row and no verdict. */
const INERT = words(`
  access alias schema database group docs meta description persist_docs grants quoting
  quote_columns indexes unlogged properties event_time static_analysis full_refresh
  on_configuration_change on_schema_change store_failures store_failures_as limit freshness
`);

const ACTED_ON: Record<Kind, string[]> = {
  models: words("enabled tags materialized unique_key full_refresh incremental_strategy contract"),
  seeds: words("enabled tags column_types delimiter schema alias"),
  sources: words("enabled tags freshness loaded_at_field external_location meta"),
  data_tests: words("enabled tags severity where warn_if error_if"),
  unit_tests: words("enabled tags"),
};

/** Without a `+`, any other key that holds a mapping is a folder. */
const HOLD_MAPPINGS = words(`
  docs meta persist_docs grants quoting column_types contract freshness properties
  pre-hook post-hook pre_hook post_hook
`);

/** The layers that dbt_project.yml has for the file or entry at `path`, outermost first. */
export function folderLayers(tree: Declared, path: readonly string[]): Declared[] {
  return [0, ...path.map((_, i) => i + 1)].map((depth) => {
    const folder = partOf(tree, ...path.slice(0, depth));
    const own = entriesOf(folder).filter(([key, { value }]) =>
      key.startsWith("+") || HOLD_MAPPINGS.includes(key) || !isRecord(value)
    );
    return { ...folder, value: Object.fromEntries(own.map(([key, { value }]) => [key, value])) };
  });
}

/** A `config()` for a template at `place`, and the layers that its calls add. */
export function configCalls(place: Place) {
  const layers: Declared[] = [];
  const config = (given: unknown) => {
    layers.push({ value: plain(given), placeOf: () => place });
    return "";
  };
  return { layers, config };
}

/** Later layers win, but tags add up. A setting that tieout cannot honour is a problem. */
export function settle(
  layers: readonly Declared[],
  { kind, reading }: { kind: Kind; reading: Reading },
): Settings {
  const settings: Settings = {};
  for (const [written, part] of layers.flatMap(entriesOf)) {
    const key = written.replace(/^\+/, "").replace("-", "_");
    if (!ACTED_ON[kind].includes(key)) {
      if (!INERT.includes(key) && !isUnset(part.value)) refuse(key, { part, kind, reading });
      continue;
    }
    // The owner of `meta` may keep anything there, Jinja for other tools included.
    const value = key === "meta" ? part.value : attempt(reading, () => rendered(part, reading));
    if (key === "enabled" && value !== undefined && typeof value !== "boolean") {
      const message = `"enabled" cannot be ${JSON.stringify(value)}`;
      reading.problems.push(invalid(part, message, "Write true or false."));
    }
    const earlier = settings[key];
    if (key === "tags") settings.tags = [earlier ?? [], value ?? []].flat();
    else settings[key] = isRecord(earlier) && isRecord(value) ? { ...earlier, ...value } : value;
  }
  return settings;
}

function isUnset(value: unknown): boolean {
  return Array.isArray(value) ? value.length === 0 : value === null;
}

function refuse(
  key: string,
  { part, kind, reading }: { part: Declared; kind: Kind; reading: Reading },
): void {
  const place = part.placeOf();
  const instead = suggest(key, ACTED_ON[kind]);
  unsupported(
    key.endsWith("_hook")
      ? { feature: "hooks", what: `hooks (${key})`, place }
      : { feature: key, what: `the setting "${key}"`, place, instead },
    reading,
  );
}
