/**
 * One publisher at a time, in a cluster that has no locks. A run announces itself with a view, and
 * goes ahead only if it then sees no other's. Of two that announce at once, at least one sees both.
 */

import { setTimeout as sleep } from "node:timers/promises";
import type { Progress } from "../../core/progress.ts";
import type { Client } from "./client.ts";
import { isOwnOrOlder, isStamped, qualified, stamped } from "./names.ts";
import { tablesIn } from "./sweep.ts";

const ANNOUNCEMENT = "tieout_publishing";
/** A turn is three short statements. An announcement older than this is a dead run's. */
const LONGEST_TURN_MS = 5 * 60 * 1000;

/** No other run of `owner` may be at work: the lock on its output folder sees to that. */
export async function inTurn<T>(
  client: Client,
  { home, owner, signal, onEvent, work }: Progress & {
    home: string;
    owner: string;
    work(): Promise<T>;
  },
): Promise<T> {
  const drop = (name: string) => client.query(`drop view if exists ${qualified(home, name)}`);
  for (let tries = 0;; tries++) {
    const own = stamped(ANNOUNCEMENT, owner);
    await client.query(`create view ${qualified(home, own)} as select true as publishing`);
    try {
      const others = [...await tablesIn(client, home)]
        .filter((name) => name !== own && isStamped(name, ANNOUNCEMENT));
      const time = Date.now() - LONGEST_TURN_MS;
      const dead = others.filter((name) => isOwnOrOlder(name, { owner, time }));
      for (const name of dead) await drop(name);
      if (dead.length === others.length) return await work();
    } finally {
      await drop(own);
    }
    const message = `Waiting for another run in the schema ${home}`;
    if (tries === 0) onEvent?.({ type: "waiting", message });
    await sleep(100 + Math.random() * 900);
    signal?.throwIfAborted();
  }
}
