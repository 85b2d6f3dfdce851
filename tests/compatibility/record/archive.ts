/**
 * Keeps a small project, with all that an earlier release stored in it, as `archives/NAME.zip`. Each
 * script that uses this takes a checkout of that release: `deno run -A SCRIPT CHECKOUT`.
 */

import assert from "node:assert/strict";
import { join } from "node:path";
import { zipSync } from "fflate";
import { ARCHIVES, filesUnder } from "../support.ts";

export async function runReleased({ dir }, ...words) {
  const args = ["run", "-A", join(Deno.args[0], "main.ts"), ...words];
  assert.ok((await new Deno.Command(Deno.execPath(), { args, cwd: dir }).spawn().status).success);
}

export function saveArchive(folder, name) {
  const files = filesUnder(folder.dir).filter((file) => !/\.cache$|allowed|lock$/.test(file))
    .map((file) => [file, Deno.readFileSync(folder.path(file))]);
  Deno.writeFileSync(join(ARCHIVES, `${name}.zip`), zipSync(Object.fromEntries(files)));
}
