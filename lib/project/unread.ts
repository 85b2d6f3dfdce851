/**
 * Finds files that tieout would ignore by mistake, so that a run could pass without their tests.
 */

import { basename, join } from "node:path";
import { collectingSync, type Diagnostic, placeAt } from "../core/diagnostic.ts";
import { filesUnder, isFolder, listFolder, type ProjectFiles } from "./files.ts";

/** A folder counts only if it holds a file like `holding`: `model/` may be something else's. */
const PARTS = [
  { name: "tieout.config.ts", like: /^tieout[._-]config\.([cm]?[jt]s|json|ya?ml|toml)$/i },
  { name: "checks", like: /^checks?$/i, holding: /\.m?[jt]s$/i },
  { name: "models", like: /^models?$/i, holding: /\.sql$/i },
  { name: "sessions", like: /^sessions?$/i, holding: /^(draft\.md|plan\.json)$/i },
];

const LISTS_TESTS = /^[ \t-]*(data_|unit_)?tests[ \t]*:/m;

/** Reports the parts of a project that are slightly misnamed, or behind a broken link. */
export function unreadParts(files: ProjectFiles): Diagnostic[] {
  const folders = PARTS.filter(({ holding }) => holding).map(({ name }) => join(files.root, name));
  return [...misnamedParts(files.root), ...folders.flatMap((folder) => files.brokenLinks(folder))];
}

/** Reports YAML tests that were copied along with dbt models into a project that is not dbt's. */
export function unreadYamlTests(files: ProjectFiles): Diagnostic[] {
  const problems: Diagnostic[] = [];
  for (const path of filesUnder(join(files.root, "models"))) {
    if (!/\.ya?ml$/i.test(path)) continue;
    const source = collectingSync(problems, () => files.read(path));
    const found = source && LISTS_TESTS.exec(source.text);
    if (!found) continue;
    problems.push({
      code: "unread-checks",
      message: `The tests in ${source.file} would not be run: there is no dbt_project.yml`,
      place: placeAt(source.text, { file: source.file, offset: found.index }),
      hint: "Add a dbt_project.yml to run it as a dbt project, or declare them in checks/ instead.",
    });
  }
  return problems;
}

function misnamedParts(root: string): Diagnostic[] {
  const present = listFolder(root).map((path) => basename(path));
  return PARTS.filter(({ name }) => !present.includes(name)).flatMap(({ name, like, holding }) =>
    present
      .filter((found) => like.test(found) && (!holding || holds(join(root, found), holding)))
      .map((found) => ({
        code: "misnamed-file",
        message: `${found} would not be read: tieout looks for ${name}`,
        hint: `Rename it to ${name}, or give it a clearly different name.`,
      }))
  );
}

function holds(folder: string, pattern: RegExp): boolean {
  return listFolder(folder)
    .flatMap((path) => isFolder(path) ? listFolder(path) : [path])
    .some((path) => pattern.test(basename(path)));
}
