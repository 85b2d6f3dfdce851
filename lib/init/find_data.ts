/** The data files that lie outside a project's `data/`, and so need a line in its config. */

import { extname, relative, sep } from "node:path";
import { collecting, type Diagnostic } from "../core/diagnostic.ts";
import { filesUnder, isFolder, listFolder } from "../project/files.ts";
import { displayPath } from "../project/folders.ts";
import { offers } from "../project/sources.ts";
import { type Source, sourceSettings } from "../sources/source.ts";

/** Beside a config, such a file is more often a tool's than data. */
const TOOL_FILES = [".json", ".txt", ".xml"];

/**
 * The sources in `folder` and its subfolders or, if it is the project's own, in that folder alone.
 * A file in a format that tieout does not read is added to `problems`.
 */
export async function findData(
  folder: string,
  { project, problems }: { project: string; problems: Diagnostic[] },
): Promise<Omit<Source, "hidden">[]> {
  const paths = folder === project
    ? listFolder(folder).filter((path) => !isFolder(path) && !TOOL_FILES.includes(extname(path)))
    : filesUnder(folder);
  const sources = [];
  for (const path of paths) {
    const file = displayPath(path, project);
    const written = relative(project, path).replaceAll(sep, "/");
    for (const { name, table } of await collecting(problems, () => offers({ path, file })) ?? []) {
      const settings = sourceSettings.parse({ path: written, table });
      sources.push({ name, path, file, settings });
    }
  }
  return sources;
}
