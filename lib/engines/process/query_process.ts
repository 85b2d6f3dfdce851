/** A child process that runs queries or assertions. Killing it is the only way to stop one for certain. */

import { type Limits, SqlError } from "../engine.ts";
import { timedOut } from "../sql_errors.ts";
import { encodeMessage, readReplies, type Reply } from "./messages.ts";

export interface Program {
  /** A module that calls `serveParent`. */
  module: URL;
  /** Deno's flags for it: what it may do. */
  flags: string[];
}

const LATE_MS = 100;

export class QueryProcess<Request, Answer> implements AsyncDisposable {
  readonly #child: Deno.ChildProcess;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  readonly #replies: AsyncGenerator<Reply<Answer>>;
  #ready?: Promise<Reply<Answer> | undefined>;
  #running = true;

  constructor({ module, flags }: Program) {
    this.#child = new Deno.Command(Deno.execPath(), {
      args: ["run", "--quiet", "--no-prompt", ...flags, module.href, String(Deno.pid)],
      stdin: "piped",
      stdout: "piped",
    }).spawn();
    this.#child.status.then(() => this.#running = false);
    this.#input = this.#child.stdin.getWriter();
    this.#replies = readReplies(this.#child.stdout);
  }

  get running(): boolean {
    return this.#running;
  }

  /**
   * `setup` is sent before the first request. The clock starts once the process has taken it, so
   * that start-up is not held against a query.
   */
  async ask(
    request: Request,
    { setup, maxSeconds, signal }: Omit<Limits, "maxRows"> & { setup: unknown },
  ): Promise<Answer> {
    const ready = await (this.#ready ??= this.#exchange(setup));
    signal?.throwIfAborted();
    let isOverdue = false;
    const kill = () => this.#kill();
    const cancel = onceOverdue(maxSeconds * 1000, () => {
      isOverdue = true;
      kill();
    });
    signal?.addEventListener("abort", kill);
    const reply = ready?.kind === "ready" ? await this.#exchange(request) : ready;
    cancel();
    signal?.removeEventListener("abort", kill);
    signal?.throwIfAborted();

    if (isOverdue) throw timedOut(maxSeconds);
    if (reply?.kind === "answer") return reply.answer;
    if (reply?.kind === "error") throw new SqlError(reply.message, reply.cause);
    kill();
    throw new SqlError("the process that ran the query stopped before it answered");
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#kill();
    await Promise.all([this.#child.status, this.#ready]);
    await Promise.allSettled([this.#input.close(), this.#replies.return(undefined)]);
  }

  /** Undefined if the process has died. */
  async #exchange(message: unknown): Promise<Reply<Answer> | undefined> {
    const [, reply] = await Promise.allSettled([
      this.#input.write(encodeMessage(message)),
      this.#replies.next(),
    ]);
    return reply.status === "fulfilled" ? reply.value.value : undefined;
  }

  #kill(): void {
    if (this.#running) this.#child.kill("SIGKILL");
    this.#running = false;
  }
}

/**
 * A timer that fires late has found this thread busy with something else, and the reply may have
 * been waiting all along. It is then given a moment to be read.
 */
function onceOverdue(ms: number, act: () => void): () => void {
  const due = performance.now() + ms;
  let timer = setTimeout(() => {
    if (performance.now() - due < LATE_MS) act();
    else timer = setTimeout(act, LATE_MS);
  }, ms);
  return () => clearTimeout(timer);
}
