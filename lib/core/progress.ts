/** How a caller follows a run and stops it. */

import type { RunEvent } from "./result.ts";

export interface Progress {
  /** Stops the run, which then rejects with the signal's reason and publishes nothing further. */
  signal?: AbortSignal;
  onEvent?: (event: RunEvent) => void;
}

interface StopOptions extends Progress {
  stopsAt(event: RunEvent): boolean;
}

/** Runs `work` until an event meets `stopsAt`. Gives its result or, if stopped, its events so far. */
export async function untilFailure<T>(
  work: (progress: Progress) => Promise<T>,
  { stopsAt, signal, onEvent }: StopOptions,
): Promise<{ finished: T } | { events: RunEvent[] }> {
  const stop = new AbortController();
  const events: RunEvent[] = [];
  try {
    const finished = await work({
      signal: AbortSignal.any([stop.signal, ...signal ? [signal] : []]),
      onEvent(event) {
        if (stop.signal.aborted) return;
        events.push(event);
        onEvent?.(event);
        if (stopsAt(event)) stop.abort();
      },
    });
    return { finished };
  } catch (error) {
    if (!stop.signal.aborted || error !== stop.signal.reason) throw error;
    return { events };
  }
}
