/** The files of models and seeds, each with its YAML entry and its settings. */

import { sameName, suggest } from "../core/names.ts";
import { type Settings, settle } from "./configs.ts";
import type { DbtFile, Layout } from "./layout.ts";
import { type Entry, ownLayers } from "./properties.ts";
import { invalid, unsupported } from "./reading.ts";

export interface DbtNode extends DbtFile {
  entry?: Entry;
  settings: Settings;
}

export function findNodes(
  noun: "model" | "seed",
  { layout, entries }: { layout: Layout; entries: readonly Entry[] },
): DbtNode[] {
  const { reading } = layout;
  const kind = `${noun}s` as const;
  const files = layout.files(noun, noun === "model" ? /\.sql$/i : /\.csv$/i);
  // These are named as unsupported in their own right.
  const names = [...files, ...layout.files(noun, /\.py$/i)].map(({ name }) => name);
  for (const [i, entry] of entries.entries()) {
    const { name } = entry;
    if (!names.some((other) => sameName(other, name))) {
      const what = `an entry for "${name}", which is no ${noun}: its tests would never run`;
      const instead = suggest(name, names);
      unsupported({ feature: name, what, place: entry.placeOf(), instead }, reading);
    } else if (entries.findIndex((other) => sameName(other.name, name)) < i) {
      reading.problems.push(invalid(entry, `"${name}" has two entries`, "Merge them into one."));
    }
  }
  const nodes = files.map((file) => {
    const entry = entries.find(({ name }) => sameName(name, file.name));
    const layers = [...layout.layers(kind, [...file.folders, file.name]), ...ownLayers(entry)];
    return { ...file, entry, settings: settle(layers, { kind, reading }) };
  });
  // A model's namesake is found with the other tables', but seeds are kept by name before that.
  const namesakes = Map.groupBy(nodes.filter(isEnabled), ({ name }) => name);
  for (const [first, second] of noun === "seed" ? namesakes.values() : []) {
    if (!second) continue;
    reading.problems.push({
      code: "duplicate-table",
      message: `${first?.file} and ${second.file} both have the name "${second.name}"`,
      place: { file: second.file, line: 1 },
      hint: "Rename one of them.",
    });
  }
  return nodes;
}

export function isEnabled({ settings }: { settings: Settings }): boolean {
  return settings.enabled !== false;
}
