/** Keeps each draft's last replay, so that a keystroke runs no query and logs nothing. */

import type { OpenDraft } from "../../drafts/open.ts";
import { hasChanged } from "../../workspace/watch.ts";
import type { Desk } from "../desk/desk.ts";
import type { Table } from "../desk/table.ts";
import type actions from "./actions.ts";

export const DRAFT_ACTIONS: Table<typeof actions> = { module: import.meta.resolve("./actions.ts") };

const MOST_KEPT = 8;

/** By folder, oldest first. */
const kept = new WeakMap<Desk, Map<string, Promise<OpenDraft>>>();

/** Replays the session now. */
export function replayDraft(desk: Desk, folder: string): Promise<OpenDraft> {
  const replays = kept.get(desk) ?? new Map<string, Promise<OpenDraft>>();
  const opening = desk.work(DRAFT_ACTIONS, "open", { args: { folder } });
  replays.delete(folder);
  kept.set(desk, new Map([...replays, [folder, opening] as const].slice(-MOST_KEPT)));
  return opening;
}

/** Replays it only if a file that the last replay rested on has changed. */
export async function currentDraft(desk: Desk, folder: string): Promise<OpenDraft> {
  const last = kept.get(desk)?.get(folder);
  const open = await last?.catch(() => undefined);
  if (open && !hasChanged(open.watches, desk.options)) return open;
  // Of all who waited for an outdated replay, only the first starts another.
  const latest = kept.get(desk)?.get(folder);
  return latest && latest !== last ? latest : replayDraft(desk, folder);
}

/** For when the data may have changed with no file to tell of it, as in a database server. */
export function forgetDraft(desk: Desk, folder: string): void {
  kept.get(desk)?.delete(folder);
}
