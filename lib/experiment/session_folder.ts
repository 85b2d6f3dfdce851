/** Writes an experiment's session, and uses checksums to avoid overwriting a person's edits. */

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { Failure } from "../core/diagnostic.ts";
import { sha256 } from "../core/hash.ts";
import { DraftWriter } from "../drafts/files.ts";
import { listFolder } from "../project/files.ts";

/** Text by file name. */
export type Files = Record<string, string>;

/** Lists the hash of each file that was written, as `sha256sum` does. */
const CHECKSUM_FILE = "experiment.sha256";

/**
 * Whether the folder is still to be written (`new`), holds other `files` that were written here
 * (`outdated`), or holds these. Throws a `Failure` if writing would lose somebody's work.
 */
export function folderStatus(folder: string, files: Files): "new" | "outdated" | "current" {
  const read = (name: string) => textOf(join(folder, name));
  const checksums = read(CHECKSUM_FILE);
  if (checksums === undefined) {
    // A first run that was killed leaves some of the very files that it would write now.
    const isOurs = (name: string) => Object.hasOwn(files, name) && read(name) === files[name];
    if (listFolder(folder).map((path) => basename(path)).every(isOurs)) return "new";
    throw cannotOverwrite(folder, "was not written by this command");
  }
  const edited = Object.entries(files).find(([name, wanted]) => {
    const found = read(name);
    return found !== wanted &&
      (found === undefined || !checksums.includes(checksumLine([name, found])));
  });
  if (edited) {
    throw cannotOverwrite(folder, `has been edited: ${edited[0]} is not as it was written`);
  }
  return checksums === checksumsOf(files) &&
      Object.keys(files).every((name) => read(name) === files[name])
    ? "current"
    : "outdated";
}

/** Whether these are the files that were last written to the folder. */
export function wasWrittenAs(folder: string, files: Files): boolean {
  return textOf(join(folder, CHECKSUM_FILE)) === checksumsOf(files);
}

/** Throws as `folderStatus` does, since the folder may have been edited after that was asked. */
export async function writeFolder(folder: string, files: Files, out: string): Promise<void> {
  using writer = await DraftWriter.open(folder, { out });
  folderStatus(folder, files);
  await Deno.mkdir(folder, { recursive: true });
  for (const [name, text] of Object.entries({ ...files, [CHECKSUM_FILE]: checksumsOf(files) })) {
    writer.change(join(folder, name), () => text);
  }
  await writer.write();
}

export function cannotOverwrite(folder: string, cause: string): Failure {
  const name = basename(folder);
  return new Failure({
    code: "session-in-the-way",
    message: `Nothing was written: the session "${name}" ${cause}`,
    hint: `Run it as it is with "tieout check --session ${name}", or name another with --session.`,
  });
}

function textOf(path: string): string | undefined {
  // Git may change the line ends.
  return existsSync(path) ? Deno.readTextFileSync(path).replaceAll("\r\n", "\n") : undefined;
}

function checksumsOf(files: Files): string {
  return Object.entries(files).map(checksumLine).join("");
}

function checksumLine([name, text]: [string, string]): string {
  return `${sha256(text)}  ${name}\n`;
}
