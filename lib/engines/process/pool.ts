/** The processes that run guarded queries and assertions. Only killing one stops it for certain. */

import { type Limits, SqlError } from "../engine.ts";
import { timedOut } from "../sql_errors.ts";
import { ChildProcess, type Program } from "./channel.ts";
import type { Message, Reply } from "./child.ts";

const MOST_AT_ONCE = 4;
/** A timer that is this late has found its thread busy. */
const LATE_MS = 100;
/** How long a process may take to close its files before it is killed instead. */
const CLOSE_MS = 5_000;

type Child<Request, Answer> = ChildProcess<Message<unknown, Request>, Reply<Answer>>;

/** Closed processes that wait to be used again, by program. Undefined unless they are kept. */
let spares: Map<string, unknown[]> | undefined;

/**
 * From now on, a query process that is disposed of closes its files and waits for its next user. It
 * is for a long-lived process, which they then keep from ending by itself.
 */
export function reuseQueryProcesses(): void {
  spares ??= new Map();
}

/** A few query processes. One that was killed is replaced when the next is needed. */
export class ProcessPool<Request, Answer> implements AsyncDisposable {
  readonly #program: Program;
  readonly #all = new Set<QueryProcess<Request, Answer>>();
  readonly #idle: QueryProcess<Request, Answer>[] = [];
  readonly #waiting: (() => void)[] = [];

  /** Starts one process at once, so that it is ready by the first query. */
  constructor(program: Program) {
    this.#program = program;
    this.#idle.push(this.#start());
  }

  async ask(request: Request, limits: Limits & { setup: unknown }): Promise<Answer> {
    while (this.#idle.length === 0 && this.#all.size >= MOST_AT_ONCE) {
      await new Promise<void>((wake) => this.#waiting.push(wake));
    }
    const process = this.#idle.pop() ?? this.#start();
    try {
      return await process.ask(request, limits);
    } finally {
      if (process.running) {
        this.#idle.push(process);
      } else {
        await process[Symbol.asyncDispose]();
        this.#all.delete(process);
      }
      this.#waiting.shift()?.();
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([...this.#all].map((process) => process[Symbol.asyncDispose]()));
  }

  #start(): QueryProcess<Request, Answer> {
    const process = new QueryProcess<Request, Answer>(this.#program);
    this.#all.add(process);
    return process;
  }
}

/** Takes one request at a time. Its program calls `serveParent`. */
export class QueryProcess<Request, Answer> implements AsyncDisposable {
  readonly #child: Child<Request, Answer>;
  readonly #spares?: Child<Request, Answer>[];
  #opened?: Promise<Reply<Answer> | undefined>;
  #isBusy = false;
  #disposed?: Promise<void>;

  constructor(program: Program) {
    const key = JSON.stringify(program);
    if (spares && !spares.has(key)) spares.set(key, []);
    this.#spares = spares?.get(key) as Child<Request, Answer>[] | undefined;
    let spare = this.#spares?.pop();
    while (spare && !spare.running) spare = this.#spares?.pop();
    this.#child = spare ?? new ChildProcess(program);
  }

  get running(): boolean {
    return !this.#disposed && this.#child.running;
  }

  /**
   * `setup` is sent before the first request. The clock starts once the process has taken it, so
   * that start-up is not held against a query.
   */
  async ask(
    request: Request,
    { setup, maxSeconds, signal }: Omit<Limits, "maxRows"> & { setup: unknown },
  ): Promise<Answer> {
    // By now the child may be another's, with other tables open.
    if (this.#disposed) throw stopped();
    this.#isBusy = true;
    using cleanup = new DisposableStack();
    cleanup.defer(() => this.#isBusy = false);
    const opened = await (this.#opened ??= this.#exchange({ kind: "open", setup }));
    signal?.throwIfAborted();

    let isOverdue = false;
    const kill = () => this.#child.kill();
    cleanup.defer(onceOverdue(maxSeconds * 1000, () => {
      isOverdue = true;
      kill();
    }));
    signal?.addEventListener("abort", kill);
    cleanup.defer(() => signal?.removeEventListener("abort", kill));
    const reply = opened?.kind === "ready"
      ? await this.#exchange({ kind: "request", request })
      : opened;
    signal?.throwIfAborted();

    if (isOverdue) throw timedOut(maxSeconds);
    if (reply?.kind === "answer") return reply.answer;
    if (reply?.kind === "error") throw new SqlError(reply.message, reply.cause);
    kill();
    throw stopped();
  }

  /** Once this resolves, the process has none of its setup's files open. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.#disposed ??= this.#keepOrKill();
  }

  async #keepOrKill(): Promise<void> {
    const child = this.#child;
    if (this.#spares && child.running && !this.#isBusy) {
      const cancel = onceOverdue(CLOSE_MS, () => child.kill());
      const isClosed = !this.#opened || (await this.#exchange({ kind: "close" }))?.kind === "ready";
      cancel();
      if (isClosed && this.#spares.length < MOST_AT_ONCE) return void this.#spares.push(child);
    }
    await child[Symbol.asyncDispose]();
  }

  /** Undefined if the process has died. */
  #exchange(message: Message<unknown, Request>): Promise<Reply<Answer> | undefined> {
    this.#child.send(message);
    return this.#child.messages.next().then(({ value }) => value, () => undefined);
  }
}

function stopped(): SqlError {
  return new SqlError("the process that ran the query stopped before it answered");
}

/**
 * Calls `act` after `ms`, unless the function that it returns is called first. A timer that fires
 * late has found this thread busy with something else, and the reply may have been waiting all
 * along. It is then given a moment to be read.
 */
function onceOverdue(ms: number, act: () => void): () => void {
  const due = performance.now() + ms;
  let timer = setTimeout(() => {
    if (performance.now() - due < LATE_MS) act();
    else timer = setTimeout(act, LATE_MS);
  }, ms);
  return () => clearTimeout(timer);
}
