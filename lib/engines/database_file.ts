/** An embedded engine's files in the output folder, with the logs that hold part of their content. */

import { existsSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";

const SUFFIXES = ["", "-journal", "-wal", "-shm", ".wal"];

/** These match exact names, as `--out` may be a folder that holds a user's files too. */
export const SNAPSHOT_FILE = /^snapshot\.(sqlite(-journal|-wal|-shm)?|duckdb(\.wal|\.tmp)?)$/;
/** The gateway's copies of the allowed values: a database, or a folder of them. */
export const COPIES_FILE = /^allowed(\.sqlite(-journal|-wal|-shm)?)?$/;
/** A snapshot that was set aside. */
export const DAMAGED_FILE = /^damaged\.(\d+\.)?snapshot\.(sqlite|duckdb)$/;

export function removeDatabase(path: string): void {
  for (const suffix of SUFFIXES) rmSync(path + suffix, { force: true });
}

/** Renames a file that cannot be opened. It is not deleted, as it may hold the only copy of an incremental model's rows. */
export function setAside(path: string): void {
  const named = (stem: string) => join(dirname(path), `${stem}.${basename(path)}`);
  let aside = named("damaged");
  if (SNAPSHOT_FILE.test(basename(path))) {
    for (let n = 2; existsSync(aside); n++) aside = named(`damaged.${n}`);
  }
  removeDatabase(aside);
  for (const suffix of SUFFIXES) {
    if (existsSync(path + suffix)) renameSync(path + suffix, aside + suffix);
  }
}
