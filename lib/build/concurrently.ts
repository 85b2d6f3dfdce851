/** Runs independent work at once, with results in the order in which it was asked for. */

import pLimit from "p-limit";

interface Schedule<Item, Result> {
  concurrency: number;
  work(item: Item): Promise<Result>;
  /** The earlier items that must be done before this one starts. */
  after?(item: Item): Item[];
  signal?: AbortSignal;
}

/**
 * After an error or an abort nothing more starts, and this rejects only once all that had started
 * is over, so that the caller can close what the work was using.
 */
export async function runConcurrently<Item, Result>(
  items: readonly Item[],
  { concurrency, work, after = () => [], signal }: Schedule<Item, Result>,
): Promise<Result[]> {
  const limit = pLimit(concurrency);
  const failed = new AbortController();
  const attempt = async (item: Item) => {
    try {
      failed.signal.throwIfAborted();
      signal?.throwIfAborted();
      return await work(item);
    } catch (error) {
      failed.abort(error);
      throw error;
    }
  };
  const tasks = new Map<Item, Promise<Result>>();
  for (const item of items) {
    const ready = Promise.all(after(item).map((earlier) => tasks.get(earlier)));
    tasks.set(item, ready.then(() => limit(attempt, item)));
  }
  await Promise.allSettled(tasks.values());
  failed.signal.throwIfAborted();
  return await Promise.all(tasks.values());
}
