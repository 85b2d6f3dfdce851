/** Ways to wait for a condition, and to watch processes meanwhile. */

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

export const ENDLESS =
  "with recursive n(i) as (select 1 union all select i from n) select count(*) from n";

export async function until(find, what) {
  for (let tries = 0; tries < 4800; tries++) {
    const found = await find();
    if (found) return found;
    await sleep(25);
  }
  assert.fail(`gave up waiting until ${what}`);
}

/** The ids of the processes under one, on Linux. */
export function descendantsOf(pid) {
  try {
    const listed = Deno.readTextFileSync(`/proc/${pid}/task/${pid}/children`);
    return (listed.match(/\d+/g) ?? []).flatMap((child) => [child, ...descendantsOf(child)]);
  } catch {
    return [];
  }
}

/** A process's state and the CPU ticks of its busiest thread, or nothing once it is gone. */
export function statOf(pid) {
  try {
    const threads = Array.from(Deno.readDirSync(`/proc/${pid}/task`), ({ name }) => name);
    const ticks = threads.map((thread) => Number(threadStat(pid, thread)?.[11] ?? 0));
    return { state: threadStat(pid, pid)[0], ticks: Math.max(...ticks) };
  } catch {
    return undefined;
  }
}

function threadStat(pid, thread) {
  try {
    return Deno.readTextFileSync(`/proc/${pid}/task/${thread}/stat`).split(") ")[1].split(" ");
  } catch {
    return undefined;
  }
}

/** Waits until a query process under the server has been busy for longer than any start takes. */
export function untilRunaway({ pid }) {
  const queryProcesses = () => descendantsOf(pid).flatMap(descendantsOf);
  return until(() => queryProcesses().find((id) => statOf(id)?.ticks > 40), "the query runs");
}

export function testOnLinux(name, fn) {
  Deno.test({ name: `${name} (needs Linux's /proc)`, ignore: Deno.build.os !== "linux", fn });
}
