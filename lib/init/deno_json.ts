/** A project's deno.json, which points to the copy of tieout that is running. */

import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { jsonText } from "../core/save.ts";

const HOME = fileURLToPath(new URL("../..", import.meta.url));

/** Whether tieout is kept with the project: inside it, or in a `node_modules` above it. */
export function travelsWith(project: string): boolean {
  const [owner = HOME] = HOME.split(/(?<=\/)node_modules\//);
  const folder = join(project, "/");
  return HOME.startsWith(folder) || folder.startsWith(owner);
}

export function denoJsonText(project: string): string {
  const travels = travelsWith(project);
  const wordOf = (file: string) =>
    shellWord(travels ? wayTo(join(HOME, file), project) : join(HOME, file));
  const addressOf = (file: string) => {
    const { href, pathname } = pathToFileURL(join(HOME, file));
    return travels ? wayTo(pathname, pathToFileURL(project).pathname) : href;
  };
  // Every permission: DuckDB is a native library, and other engines are servers.
  const tieout = HOME.includes("/node_modules/")
    ? wordOf("bin/tieout")
    : `deno run -A --config ${wordOf("deno.json")} ${wordOf("main.ts")}`;
  const config = {
    tasks: { check: `${tieout} check`, tieout },
    imports: { tieout: addressOf("lib/mod.ts") },
    // So that tieout's files resolve their imports by their own deno.json, and not by this one.
    links: [addressOf(".")],
    // Otherwise Deno, on seeing a package.json, reads tieout's types as `any`.
    nodeModulesDir: "none",
  };
  return jsonText(config);
}

function wayTo(path: string, from: string): string {
  const way = relative(from, path);
  return way.startsWith("../") ? way : `./${way}`;
}

function shellWord(text: string): string {
  return /^[\w./@+-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
}
