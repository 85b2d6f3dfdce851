/**
 * Reads share one open gateway, and so run side by side on one whole snapshot. The snapshot is locked
 * meanwhile, so it is held on a lease. A lease takes no more reads once the project has changed, once
 * it is idle, or once the reads that preceded a waiting run have ended. A runaway query thus holds
 * up a run, as it would on the command line, but no other read.
 */

import { setTimeout as sleep } from "node:timers/promises";
import { isAwaited } from "../build/lock.ts";
import type { GatewayUse } from "../workspace/execute.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { OutdatedWorker } from "./calls.ts";

const TICK_MS = 50;
/** A page's next request comes within this, and then finds the gateway open. */
const IDLE_MS = 1_000;
/** After this long, a lease acts as if a run waited: no file shows a change in a database server. */
const OLD_MS = 10_000;
/** How long a lease's last reads may keep the next lease waiting, before they restart there. */
const GRACE_MS = 2_000;
/** After this many, a read takes the build as it is: some files never stop changing. */
const MOST_RESTARTS = 4;

type Opened = Parameters<GatewayUse<unknown>>;
export type Read<T> = (gateway: Opened[0], from: Opened[1] & { workspace: Workspace }) => T;

/** The read has to start again, on the next lease. */
class Interrupted extends Error {}

export class SharedReads {
  #lease?: SnapshotLease;

  /** `retired` is aborted once another process takes the reads, and so waits for the snapshot. */
  constructor(readonly currentWorkspace: () => Promise<Workspace>, readonly retired: AbortSignal) {
    retired.addEventListener("abort", () => this.#lease?.handOver());
  }

  /** Runs `use` on an up-to-date snapshot. It may be stopped and started again. */
  async read<T>(use: Read<T>): Promise<Awaited<T>> {
    for (let restarts = 0;; restarts++) {
      const workspace = await this.currentWorkspace();
      if (this.retired.aborted) throw new OutdatedWorker();
      if (!this.#lease?.takesReadsOf(workspace)) {
        this.#lease = new SnapshotLease(workspace, { after: this.#lease?.handOver() });
      }
      try {
        return await this.#lease.read(use, { restarts });
      } catch (error) {
        if (!(error instanceof Interrupted)) throw error;
      }
    }
  }
}

interface ActiveRead {
  /** A read that has been restarted is not stopped again for the next lease. */
  restarts: number;
  running?: Promise<unknown>;
}

class SnapshotLease {
  readonly #workspace: Workspace;
  readonly #ended: Promise<void>;
  readonly #reads = new Set<ActiveRead>();
  readonly #opened = Promise.withResolvers<Opened>();
  readonly #stopping = new AbortController();
  /** A file changed during the build, which may have failed because of it, or mixed old with new. */
  #isOutdated = false;
  #isClosed = false;
  #hasSuccessor = false;

  /** `after` is the end of the previous lease. */
  constructor(workspace: Workspace, { after }: { after?: Promise<void> }) {
    this.#workspace = workspace;
    this.#ended = this.#hold(after).catch((error) => {
      this.#isClosed = true;
      this.#isOutdated = workspace.changes() !== undefined;
      this.#opened.reject(error);
    });
  }

  takesReadsOf(workspace: Workspace): boolean {
    return !this.#isClosed && workspace === this.#workspace;
  }

  /** Says that the next lease waits for this one. Resolves when that may begin. */
  handOver(): Promise<void> {
    this.#isClosed = this.#hasSuccessor = true;
    return this.#ended;
  }

  async read<T>(use: Read<T>, read: ActiveRead): Promise<Awaited<T>> {
    const { signal } = this.#stopping;
    this.#reads.add(read);
    try {
      const [gateway, built] = await this.#opened.promise.finally(() => {
        if (this.#isOutdated && read.restarts < MOST_RESTARTS) throw new Interrupted();
      });
      const running = Promise.try(use, gateway, { ...built, workspace: this.#workspace });
      read.running = running;
      return await running.finally(() => signal.throwIfAborted());
    } finally {
      this.#reads.delete(read);
    }
  }

  async #hold(after?: Promise<void>): Promise<void> {
    await after;
    const { out } = this.#workspace.projectWithTables().folders;
    await letWaitingRunsGo(out);
    await this.#workspace.withGateway(async (...opened) => {
      this.#isOutdated = this.#workspace.changes() !== undefined;
      this.#isClosed ||= this.#isOutdated;
      this.#opened.resolve(opened);
      try {
        await this.#untilOver(out);
      } finally {
        this.#stopping.abort(new Interrupted());
        await Promise.allSettled([...this.#reads].map(({ running }) => running));
      }
    }, { signal: this.#stopping.signal });
  }

  async #untilOver(out: string): Promise<void> {
    const began = performance.now();
    let [lastBusy, lastWithoutSuccessor] = [began, began];
    /** The reads that were under way when a run began to wait. */
    let preceding: ActiveRead[] | undefined;
    while (true) {
      await sleep(TICK_MS);
      const now = performance.now();
      if (!preceding && (now - began > OLD_MS || await isAwaited(out))) {
        preceding = [...this.#reads];
      }
      const reads = [...this.#reads];
      if (reads.length > 0) lastBusy = now;
      if (!this.#hasSuccessor) lastWithoutSuccessor = now;
      const haveEnded = preceding?.every((read) => !this.#reads.has(read));
      if (haveEnded || now - lastBusy > IDLE_MS) this.#isClosed = true;
      if (this.#isClosed && reads.length === 0) return;
      const mayStop = reads.every(({ restarts }) => restarts === 0);
      if (now - lastWithoutSuccessor > GRACE_MS && mayStop) return;
    }
  }
}

/** Only for a while: a command that was suspended while it waited will not take its turn. */
async function letWaitingRunsGo(folder: string): Promise<void> {
  const due = performance.now() + GRACE_MS;
  while (performance.now() < due && await isAwaited(folder)) await sleep(TICK_MS);
}
