/** The reviewers that the config names. The rest of the project may be broken. */

import { type Diagnostic, type Place, ProjectError } from "../core/diagnostic.ts";
import { loadConfig } from "../project/config.ts";
import { ProjectFiles } from "../project/files.ts";
import { type FolderOptions, resolveFolders } from "../project/folders.ts";

/** Throws a `ProjectError` if the config is wrong, as a reviewer could then be missing. */
export async function namedReviewers(
  options: FolderOptions,
): Promise<{ name: string; token_env: string; place: Place }[]> {
  const problems: Diagnostic[] = [];
  const config = await loadConfig(new ProjectFiles(resolveFolders(options).project), problems);
  if (!config || problems.length > 0) throw new ProjectError(problems);
  return Object.entries(config.settings.serve.reviewers).map(([name, { token_env }]) => ({
    name,
    token_env,
    place: config.placeOf("serve", "reviewers", name),
  }));
}
