/** Runs a command again after each change, in a new process, since Deno caches what it imports. */

import { join, resolve } from "node:path";
import { ProjectError } from "../../core/diagnostic.ts";
import type { RunResult } from "../../core/result.ts";
import { configFlags, permissionFlags } from "../../engines/process/config_flags.ts";
import { isFolder } from "../../project/files.ts";
import {
  displayPath,
  type FolderOptions,
  isWithin,
  resolveFolders,
} from "../../project/folders.ts";
import { RESULTS } from "../../report/saved.ts";
import { joinLines, oneLine } from "../../report/text.ts";
import { print, stderr } from "../output.ts";
import { EXIT } from "../subcommand.ts";
import { Changes } from "./changes.ts";

/** Goes on until the process is stopped. It returns only if there is no project to watch. */
export async function watch(
  args: string[],
  { session, ...options }: FolderOptions & { session?: string },
): Promise<typeof EXIT.refused> {
  const folders = resolveFolders(options);
  if (isWithin(folders.project, folders.out) || isWithin(folders.data, folders.out)) {
    throw new ProjectError([{
      code: "invalid-flag",
      message: "--watch ignores the output folder, and that holds the project or its data",
      hint: "Give --out a folder of its own.",
    }]);
  }
  const changes = new Changes(folders, session && isFolder(session) ? [resolve(session)] : []);
  while (true) {
    await runOnce(args);
    if (!isFolder(folders.project)) return EXIT.refused;
    for (const file of await filesRead(folders.out)) {
      changes.include(resolve(folders.project, file));
    }
    print(stderr, "Watching for changes. Ctrl-C stops.\n");
    const changed = displayPath(await changes.next(), folders.project);
    print(stderr, joinLines(["", oneLine(`${changed} changed`), ""]));
  }
}

async function runOnce(args: string[]): Promise<void> {
  const child = import.meta.resolve("./child.ts");
  const flags = [...configFlags(), ...permissionFlags()];
  await new Deno.Command(Deno.execPath(), {
    args: ["run", "--quiet", ...flags, child, String(Deno.pid), ...args],
    stdin: "null",
  }).spawn().status;
}

/** The config may take a source from anywhere, and only a run has read the config. */
async function filesRead(out: string): Promise<string[]> {
  const saved = await Deno.readTextFile(join(out, RESULTS)).catch(() => undefined);
  return saved ? (JSON.parse(saved) as RunResult).tables.map(({ file }) => file) : [];
}
