/** One process that holds the snapshot and its gateway, and answers reads side by side. */

import { type ActionTable, inFreshProcess } from "../../worker/fresh.ts";
import { type Outcome, unwrap } from "../../worker/protocol.ts";
import type { ProjectOptions } from "../../project/project.ts";
import type { default as relay, ReaderEvent } from "./relay.ts";
import type { Errand } from "./table.ts";

export const RELAY: ActionTable<typeof relay, unknown> = {
  module: import.meta.resolve("./relay.ts"),
};

/** The reader left before it had answered. */
export class Interrupted extends Error {}

export class Reader implements AsyncDisposable {
  /** The sources' paths, once the snapshot is up to date. Rejects if it cannot be. */
  readonly opened: Promise<string[]>;
  /** Why nothing more is answered, once the process has ended. */
  readonly #ended: Promise<unknown>;
  readonly #awaited = new Map<number, PromiseWithResolvers<Outcome>>();
  #inbox!: ReadableStreamDefaultController<unknown>;
  #running = true;
  #sent = 0;

  constructor(options: ProjectOptions, signal: AbortSignal) {
    const opening = Promise.withResolvers<string[]>();
    this.opened = opening.promise;
    this.#ended = inFreshProcess(RELAY, {
      action: "read",
      input: options,
      inbox: new ReadableStream({ start: (inbox) => void (this.#inbox = inbox) }),
      signal,
      onEvent: (event) => {
        const told = event as ReaderEvent;
        if ("sources" in told) opening.resolve(told.sources);
        else this.#awaited.get(told.id)?.resolve(told.outcome);
      },
    }).then(() => new Interrupted(), (error) => error);
    this.#ended.then((reason) => {
      this.#running = false;
      for (const { reject } of [opening, ...this.#awaited.values()]) reject(reason);
    });
  }

  get running(): boolean {
    return this.#running;
  }

  async read(errand: Errand): Promise<unknown> {
    if (!this.#running) throw await this.#ended;
    const id = this.#sent++;
    const answer = Promise.withResolvers<Outcome>();
    this.#awaited.set(id, answer);
    this.#tell((inbox) => inbox.enqueue({ id, ...errand }));
    return unwrap(await answer.promise.finally(() => this.#awaited.delete(id)));
  }

  /** Frees the lock. Reads that are still in flight reject with `Interrupted`. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#tell((inbox) => inbox.close());
    await this.#ended;
  }

  #tell(send: (inbox: ReadableStreamDefaultController<unknown>) => void): void {
    try {
      send(this.#inbox);
    } catch {
      // The pipe to a dead process has closed the inbox. `#ended` will tell of that.
    }
  }
}
