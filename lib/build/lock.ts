/** One run at a time in an output folder. The system frees the lock however its holder ends. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Progress } from "../core/progress.ts";
import { makeOutFolder } from "../project/folders.ts";

const SNAPSHOT_LOCK = "lock";
/** Whoever waits for a lock holds a shared one meanwhile, on the file with this suffix. */
const WAITING = ".waiting";

/** Waits for the snapshot's lock or, given a `name`, for another lock in the folder. */
export async function lockFolder(
  folder: string,
  { name = SNAPSHOT_LOCK, signal, onEvent }: Progress & { name?: string },
): Promise<Disposable> {
  await makeOutFolder(folder);
  const file = await Deno.open(join(folder, name), { create: true, write: true });
  try {
    if (await file.tryLock(true)) return file;
    using waiting = await Deno.open(join(folder, name + WAITING), {
      create: true,
      read: true,
      write: true,
    });
    await waiting.lock(false);
    onEvent?.({ type: "waiting", message: `Waiting for another run in ${folder}` });
    do {
      await sleep(25);
      signal?.throwIfAborted();
    } while (!await file.tryLock(true));
    return file;
  } catch (error) {
    file.close();
    throw error;
  }
}

/** Whether anyone waits for the lock, so that a long-lived holder can release it. */
export async function isAwaited(folder: string): Promise<boolean> {
  const path = join(folder, SNAPSHOT_LOCK + WAITING);
  if (!existsSync(path)) return false;
  using waiting = await Deno.open(path, { write: true });
  return !await waiting.tryLock(true);
}
