/**
 * The resident worker of `serve`, `mcp` and `check --watch`. They never load the project themselves,
 * because Deno keeps every module that it has imported, and a project's code may hang or exit.
 *
 * They call the methods of `ProjectService` (`service.ts`) as if it were local, and `calls.ts`
 * carries each call to the worker. This file decides which process takes it. Usually there is just
 * one, which keeps the project loaded. It is replaced when the project's code changes.
 */

import pLimit from "p-limit";
import { Failure } from "../core/diagnostic.ts";
import type { ProjectOptions } from "../project/project.ts";
import { OutdatedWorker, WorkerProcess } from "./calls.ts";
import type { ProjectService } from "./service.ts";

const MAIN = new URL("./main.ts", import.meta.url);
/** A worker whose thread is blocked for this long, as by a build, is replaced for new calls. */
const BLOCKED_MS = 2_000;
/** Further exclusive calls wait their turn. */
const MOST_EXCLUSIVE = 4;
/** Replaced workers that may go on with their calls. Beyond that, the oldest is taken to be stuck. */
const MOST_RETIRED = 4;
/** How many workers in a row may turn out to be outdated for one call. */
const MOST_TRIES = 6;

interface CallOptions {
  /** Kills the worker and all that it has started. The call then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** Each call rejects with its method's `ProjectError`, or with a `Failure`. */
export class WorkerPool<Service extends object = ProjectService> implements AsyncDisposable {
  /** Every live process, with the number of calls that it has under way. */
  readonly #calls = new Map<WorkerProcess, number>();
  readonly #retired = new Set<WorkerProcess>();
  readonly #exclusiveTurn = pLimit(MOST_EXCLUSIVE);
  readonly #closing = new AbortController();
  /** The one that takes the next call. */
  #resident?: WorkerProcess;

  constructor(readonly options: ProjectOptions, readonly module = MAIN) {}

  /** For calls that run side by side in the resident worker. */
  shared({ signal }: CallOptions = {}): Service {
    return proxy((method, args) =>
      withRetry(async () => {
        await this.#retireIfBlocked();
        if (!this.#resident?.running) this.#resident = this.#start();
        return await this.#call(this.#resident, { method, args, signal });
      })
    );
  }

  /**
   * For calls that are long or may be cancelled. Each has a worker to itself: the resident one if
   * that is idle. Calls that arrive meanwhile get another.
   */
  exclusive({ signal }: CallOptions = {}): Service {
    return proxy((method, args) =>
      this.#exclusiveTurn(() =>
        withRetry(async () => {
          signal?.throwIfAborted();
          const idle = this.#resident?.running && this.#calls.get(this.#resident) === 0;
          const worker = idle ? this.#resident! : this.#start();
          if (idle) this.#resident = undefined;
          return await this.#call(worker, { method, args, signal });
        })
      )
    );
  }

  /** Kills every process. Calls under way, and later ones, reject with `reason`. */
  async close(reason?: unknown): Promise<void> {
    this.#closing.abort(reason);
    const workers = [...this.#calls.keys()];
    for (const worker of workers) worker.kill(this.#closing.signal.reason);
    await Promise.all(workers.map(({ ended }) => ended));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #retireIfBlocked(): Promise<void> {
    const worker = this.#resident;
    if (!worker || !this.#calls.get(worker)) return;
    if (!await worker.respondsWithin(BLOCKED_MS) && worker === this.#resident) this.#retire(worker);
  }

  #start(): WorkerProcess {
    this.#closing.signal.throwIfAborted();
    const worker = new WorkerProcess(this.module, this.options);
    this.#calls.set(worker, 0);
    worker.ended.then(() => {
      this.#calls.delete(worker);
      this.#retired.delete(worker);
    });
    return worker;
  }

  async #call(
    worker: WorkerProcess,
    { method, args, signal }: CallOptions & { method: string; args: unknown[] },
  ): Promise<unknown> {
    const kill = () => worker.kill();
    this.#count(worker, 1);
    signal?.addEventListener("abort", kill);
    try {
      signal?.throwIfAborted();
      return await worker.call(method, args);
    } catch (error) {
      if (error instanceof OutdatedWorker) this.#retire(worker);
      signal?.throwIfAborted();
      throw error;
    } finally {
      signal?.removeEventListener("abort", kill);
      this.#count(worker, -1);
      this.#keepOrKill(worker);
    }
  }

  #count(worker: WorkerProcess, change: number): void {
    const calls = this.#calls.get(worker);
    if (calls !== undefined) this.#calls.set(worker, calls + change);
  }

  /** It takes no more calls, and is killed once those under way have ended. */
  #retire(worker: WorkerProcess): void {
    if (this.#resident === worker) this.#resident = undefined;
    this.#retired.add(worker);
    worker.retire();
    const live = [...this.#retired].filter(({ running }) => running);
    if (live.length > MOST_RETIRED) live[0]!.kill();
    this.#keepOrKill(worker);
  }

  /** Only one idle worker is kept. */
  #keepOrKill(worker: WorkerProcess): void {
    if (worker === this.#resident || this.#calls.get(worker) !== 0) return;
    if (this.#retired.has(worker) || this.#resident?.running) worker.kill();
    else this.#resident = worker;
  }
}

async function withRetry(call: () => Promise<unknown>): Promise<unknown> {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof OutdatedWorker)) throw error;
    }
  }
  throw new Failure({
    code: "changed-meanwhile",
    message:
      `The project's code, or a file that it reads, changed during ${MOST_TRIES} loads in a row`,
    hint: "Try again once the files have stopped changing.",
  });
}

function proxy<Service>(call: (method: string, args: unknown[]) => Promise<unknown>): Service {
  return new Proxy({}, {
    // With a `then`, it would be taken for a promise.
    get: (_, name) =>
      name === "then" ? undefined : (...args: unknown[]) => call(String(name), args),
  }) as Service;
}
