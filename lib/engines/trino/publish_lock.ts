/**
 * Lets one run publish at a time, in a cluster that has no locks. A run creates a view, and holds the
 * lock only if it then sees no other run's. Of two that try at once, at least one sees both views.
 */

import { setTimeout as sleep } from "node:timers/promises";
import type { Progress } from "../../core/progress.ts";
import type { Client } from "./client.ts";
import { isOwnOrOlder, isStamped, qualified, stamped } from "./names.ts";
import { tablesIn } from "./inspect.ts";

const LOCK_VIEW = "tieout_publishing";
/** The lock is held for three short statements. A view older than this was left by a killed run. */
const LONGEST_HOLD_MS = 5 * 60 * 1000;

/** The caller holds the output folder's lock, so any other view with `folderId` is abandoned. */
export async function withPublishLock<T>(
  client: Client,
  { baseSchema, folderId, signal, onEvent, work }: Progress & {
    baseSchema: string;
    folderId: string;
    work(): Promise<T>;
  },
): Promise<T> {
  const drop = (name: string) => client.query(`drop view if exists ${qualified(baseSchema, name)}`);
  for (let tries = 0;; tries++) {
    const own = stamped(LOCK_VIEW, folderId);
    await client.query(`create view ${qualified(baseSchema, own)} as select true as publishing`);
    try {
      const others = [...await tablesIn(client, baseSchema)]
        .filter((name) => name !== own && isStamped(name, LOCK_VIEW));
      const time = Date.now() - LONGEST_HOLD_MS;
      const abandoned = others.filter((name) => isOwnOrOlder(name, { folderId, time }));
      for (const name of abandoned) await drop(name);
      if (abandoned.length === others.length) return await work();
    } finally {
      await drop(own);
    }
    const message = `Waiting for another run in the schema ${baseSchema}`;
    if (tries === 0) onEvent?.({ type: "waiting", message });
    await sleep(100 + Math.random() * 900);
    signal?.throwIfAborted();
  }
}
