/** What a project's YAML says that its tables and columns mean. */

import type { Declared } from "../core/declared.ts";
import type { Layout } from "./layout.ts";
import { attempt } from "./reading.ts";
import { listAt, textAt } from "./yaml_file.ts";

export interface Description {
  text?: string;
  /** By column name. */
  columns: Record<string, string>;
}

const DOCS_BLOCK = /\{%-?\s*docs\s+(\w+)\s*-?%\}(.*?)\{%-?\s*enddocs\s*-?%\}/gs;
const DOC_CALL = /\{\{-?\s*doc\([^)]*?["'](\w+)["']\s*\)\s*-?\}\}/g;

/** By table name, with each `doc()` replaced by its block. */
export function descriptionsOf(
  tables: readonly { name: string; entry?: Declared }[],
  layout: Layout,
): Map<string, Description> {
  const { reading } = layout;
  const blocks = new Map(
    [...layout.files("model", /\.md$/i), ...layout.files("seed", /\.md$/i)]
      .map(({ path }) => attempt(reading, () => reading.files.read(path)?.text) ?? "")
      .flatMap((text) => [...text.matchAll(DOCS_BLOCK)])
      .map(([, name, body]) => [name, body?.trim()]),
  );
  const textOf = (entry: Declared) =>
    textAt(entry, "description")?.replace(DOC_CALL, (call, name) => blocks.get(name) ?? call)
      .trim();
  return new Map(tables.flatMap(({ name, entry }) => {
    if (!entry) return [];
    const columns = listAt(entry, "columns")
      .map((column) => [textAt(column, "name"), textOf(column)]).filter(([, text]) => text);
    return [[name, { text: textOf(entry), columns: Object.fromEntries(columns) }]];
  }));
}
