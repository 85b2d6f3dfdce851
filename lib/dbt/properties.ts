/** The YAML files beside models, seeds and tests, which dbt calls properties. */

import { type Declared, partOf } from "../core/declared.ts";
import type { Layout } from "./layout.ts";
import { attempt, invalid, refuseOtherKeys, unsupported, words } from "./reading.ts";
import { declaredInYaml, entriesOf, listAt, textAt } from "./yaml_file.ts";

/** One item under `models:`, `sources:` or the like. */
export interface Entry extends Declared {
  name: string;
  /** Those of the YAML file. */
  folders: string[];
}

type Properties = Record<keyof typeof KEYS, Entry[]>;

const DESCRIBING = "name description meta docs tags config";
const TESTED = `${DESCRIBING} columns tests data_tests`;
const SOURCED = "loaded_at_field freshness quoting";

const KEYS = {
  models: words(`${TESTED} access group constraints deprecation_date time_spine`),
  seeds: words(TESTED),
  sources: words(`${DESCRIBING} ${SOURCED} database schema loader tables`),
  data_tests: words(DESCRIBING),
  unit_tests: words(`${DESCRIBING} model given expect overrides`),
};
const TABLE_KEYS = words(`${TESTED} ${SOURCED} identifier external`);
const COLUMN_KEYS = words(
  `${DESCRIBING} tests data_tests data_type quote constraints granularity policy_tags`,
);
const DESCRIPTIVE_SECTIONS = words(
  "version anchors macros analyses exposures groups metrics semantic_models saved_queries",
);

export function readProperties(layout: Layout): Properties {
  const { reading } = layout;
  const documents = (["model", "seed", "test", "snapshot"] as const)
    .flatMap((kind) => layout.files(kind, /\.ya?ml$/i))
    .filter(({ path }, i, all) => all.findIndex((other) => other.path === path) === i)
    .flatMap(({ path, folders }) =>
      attempt(reading, () => {
        const source = reading.files.read(path);
        return source && { ...declaredInYaml(source), folders };
      }) ?? []
    );
  for (const document of documents) {
    const known = [...Object.keys(KEYS), ...DESCRIPTIVE_SECTIONS, "snapshots"];
    refuseOtherKeys(document, { known, reading });
    for (const snapshot of listAt(document, "snapshots")) {
      unsupported({ feature: "snapshots", what: "snapshots", place: snapshot.placeOf() }, reading);
    }
  }

  const check = (item: Declared, known: string[]): boolean => {
    refuseOtherKeys(item, { known, reading });
    listAt(item, "tables").forEach((table) => check(table, TABLE_KEYS));
    listAt(item, "columns").forEach((column) => check(column, COLUMN_KEYS));
    if (textAt(item, "name")) return true;
    reading.problems.push(invalid(item, "This entry has no name", 'Start it with "- name: ".'));
    return false;
  };
  const section = (key: keyof Properties): Entry[] =>
    documents.flatMap((document) =>
      listAt(document, key).filter((item) => check(item, KEYS[key]))
        .map((item) => entryOf(item, document.folders))
    );
  return {
    models: section("models"),
    seeds: section("seeds"),
    sources: section("sources"),
    data_tests: section("data_tests"),
    unit_tests: section("unit_tests"),
  };
}

export function entryOf(item: Declared, folders: string[]): Entry {
  return { ...item, name: textAt(item, "name") ?? "", folders };
}

/** An entry's settings: the `keys` that older dbt wrote beside its name, then its `config`. */
export function ownLayers(entry: Declared | undefined, keys: string[] = ["tags"]): Declared[] {
  if (!entry) return [];
  const beside = entriesOf(entry).filter(([key]) => keys.includes(key));
  const value = Object.fromEntries(beside.map(([key, part]) => [key, part.value]));
  return [{ placeOf: entry.placeOf, value }, partOf(entry, "config")];
}
