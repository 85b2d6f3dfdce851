/**
 * What tieout calls the things that it makes in a cluster. Each name ends in a stamp of when and by
 * which output folder, so that what a killed run left can be told from another's work in progress.
 */

import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unlessThrown } from "../../core/diagnostic.ts";
import { quoteName } from "../../sql/spelling.ts";
import { codeOf, isName } from "../../sql/tokens.ts";

/** Trino's rules read this pattern too. */
export const STAMP = "[0-9]{14}_[0-9a-f]{16}";
/** What a stored table's name starts with. A snapshot's starts with the configured schema. */
export const STORED = "tieout_table";
/** The view that says which snapshot is the current one. */
export const PUBLISHED = "tieout_published";
/** An alias in each view of a snapshot, which tells it from one that somebody else put there. */
export const VIEW_MARK = "tieout_view";

/** The id that an output folder's runs put in their stamps. Losing it only delays a clean-up. */
export function folderIdOf(folder: string): string {
  const path = join(folder, "trino.json");
  // The file may be missing or damaged.
  const saved = unlessThrown(() => JSON.parse(readFileSync(path, "utf8")).owner);
  if (typeof saved === "string" && /^[0-9a-f]{8}$/.test(saved)) return saved;
  const folderId = randomBytes(4).toString("hex");
  writeFileSync(path, JSON.stringify({ owner: folderId }));
  return folderId;
}

export function stamped(stem: string, folderId: string): string {
  return `${stem}_${digitsOf(Date.now())}_${folderId}${randomBytes(4).toString("hex")}`;
}

export function isStamped(name: string, stem: string): boolean {
  return new RegExp(`^${stem}_${STAMP}$`).test(name);
}

/** Whether a stamped name is from this output folder, or was given before `time`. */
export function isOwnOrOlder(name: string, { folderId, time }: { folderId: string; time: number }) {
  const [made = "", creator = ""] = name.split("_").slice(-2);
  return creator.startsWith(folderId) || made < digitsOf(time);
}

export function qualified(...parts: string[]): string {
  return parts.map(quoteName).join(".");
}

/** The three parts of `catalog.schema.table` or `schema.table`. Undefined for any other text. */
export function partsOf(table: string, catalog: string): string[] | undefined {
  // A catalog's name may hold a hyphen, which SQL would need quoted.
  const tokens = codeOf(table.replace(/^[\w-]+(?=\.)/, quoteName));
  const isDotted = tokens.every((token, i) => i % 2 === 0 ? isName(token) : token.text === ".");
  if (!isDotted || tokens.length !== 3 && tokens.length !== 5) return undefined;
  return [catalog, ...tokens.filter(isName).map(({ value }) => value)].slice(-3);
}

function digitsOf(time: number): string {
  return new Date(time).toISOString().replace(/\D/g, "").slice(0, 14);
}
