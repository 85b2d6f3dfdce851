/** What earlier releases stored, as throwaway projects. */

import { cpSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { unzipSync } from "fflate";
import { project } from "../support.ts";

export const STORED = join(import.meta.dirname, "stored");
export const ARCHIVES = join(import.meta.dirname, "archives");
export const RELEASES = readdirSync(STORED).sort();

/** Sorted, and relative to `folder`. */
export function filesUnder(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(folder, join(parentPath, name)).replaceAll("\\", "/"))
    .sort();
}

/** For `using`. `settings` are laid over the stored config, after the upgrade step for its engine. */
export async function restore(release, name, settings = {}) {
  const stored = join(STORED, release, name);
  const { default: config } = await import(pathToFileURL(join(stored, "tieout.config.ts")).href);
  const folder = project();
  cpSync(stored, folder.dir, { recursive: true });
  Deno.renameSync(folder.path("out"), folder.path(".tieout"));
  folder.write({ "tieout.config.ts": { engine: "sqlite", ...config, ...settings } });
  return { ...folder, options: { project: folder.dir } };
}

/** For `using`: a project that `record/archive.ts` kept. `settings` are laid over its config. */
export function restoreArchive(name, settings = {}) {
  const folder = project(unzipSync(Deno.readFileSync(join(ARCHIVES, `${name}.zip`))));
  const config = JSON.parse(/\{.*\}/s.exec(folder.read("tieout.config.ts"))[0]);
  folder.write({ "tieout.config.ts": { ...config, ...settings } });
  return { ...folder, options: { project: folder.dir } };
}
