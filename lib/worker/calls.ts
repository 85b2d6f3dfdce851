/** Method calls between processes. Arguments, events and results travel as JSON. */

import { type Diagnostic, Failure, ProjectError } from "../core/diagnostic.ts";
import {
  ChildProcess,
  configFlags,
  connectToParent,
  permissionFlags,
} from "../engines/process/channel.ts";
import type { ProjectOptions } from "../project/project.ts";
import { problemsOf, strayRejection } from "../workspace/problems.ts";

/** `start` comes first. It and `ping` are answered at once, unless the thread is blocked. */
type Command =
  | { kind: "start"; options: ProjectOptions }
  | { kind: "ping" | "retire" }
  /** Each argument is boxed, as JSON would turn an undefined item into null. */
  | { kind: "call"; method: string; args: { value: unknown }[]; hasListener: boolean };

type Message = { id: number } & Command;

/** Any number of events, and then an outcome. */
type Reply = { id: number } & ({ kind: "event"; event: unknown } | Outcome);

type Outcome =
  | { kind: "result"; result: unknown }
  | { kind: "failure"; problem: Diagnostic }
  | { kind: "project_error"; problems: readonly Diagnostic[] }
  | { kind: "outdated" };

/** The call has changed nothing, and has to be made again in a new process. */
export class OutdatedWorker extends Error {}

interface Pending extends PromiseWithResolvers<unknown> {
  onEvent?: (event: unknown) => void;
}

/** The parent's side of one worker process. */
export class WorkerProcess {
  /** Resolves once the process has ended, and every call has settled. */
  readonly ended: Promise<void>;
  readonly #child: ChildProcess<Message, Reply>;
  readonly #started: Promise<unknown>;
  readonly #pending = new Map<number, Pending>();
  #lastId = 0;
  /** What calls reject with, once the process has been killed or has ended. */
  #failure?: unknown;

  /** `module` calls `serveCalls`. */
  constructor(module: URL, options: ProjectOptions) {
    const flags = [...configFlags(), ...permissionFlags()];
    this.#child = new ChildProcess({ module, flags, leadsGroup: true });
    this.ended = this.#readReplies();
    this.#started = this.#send({ kind: "start", options }).catch(() => {});
  }

  get running(): boolean {
    return this.#child.running;
  }

  /**
   * If the last argument is a function, it is given the method's events. Rejects with the method's
   * `ProjectError` or `OutdatedWorker`, and with a `Failure` for anything else that goes wrong.
   */
  call(method: string, given: unknown[]): Promise<unknown> {
    const hasListener = typeof given.at(-1) === "function";
    const args = (hasListener ? given.slice(0, -1) : given).map((value) => ({ value }));
    const onEvent = hasListener ? given.at(-1) as Pending["onEvent"] : undefined;
    return this.#send({ kind: "call", method, args, hasListener }, onEvent);
  }

  /** Whether its thread is free within `ms`. The time that it takes to start does not count. */
  async respondsWithin(ms: number): Promise<boolean> {
    await this.#started;
    const { promise, resolve } = Promise.withResolvers<boolean>();
    const timer = setTimeout(() => resolve(false), ms);
    this.#send({ kind: "ping" })
      .then(() => resolve(true), () => resolve(false));
    return await promise.finally(() => clearTimeout(timer));
  }

  /** Tells the service that another process takes the calls from now on. */
  retire(): void {
    this.#send({ kind: "retire" }).catch(() => {});
  }

  /** Kills it, with all that it has started. Calls under way reject with `reason`, if given. */
  kill(reason?: unknown): void {
    this.#failure ??= reason;
    this.#child.kill();
  }

  #send(command: Command, onEvent?: Pending["onEvent"]): Promise<unknown> {
    if (this.#failure) return Promise.reject(this.#failure);
    const pending = { ...Promise.withResolvers<unknown>(), onEvent };
    const id = ++this.#lastId;
    this.#child.send({ id, ...command });
    this.#pending.set(id, pending);
    return pending.promise.finally(() => this.#pending.delete(id));
  }

  async #readReplies(): Promise<void> {
    try {
      for await (const reply of this.#child.messages) {
        const pending = this.#pending.get(reply.id);
        if (reply.kind === "event") pending?.onEvent?.(reply.event);
        else if (reply.kind === "result") pending?.resolve(reply.result);
        else pending?.reject(errorOf(reply));
      }
    } catch (error) {
      this.kill(error);
    }
    const status = await this.#child.status;
    this.#failure ??= stoppedEarly(status);
    await this.#child[Symbol.asyncDispose]();
    for (const { reject } of this.#pending.values()) reject(this.#failure);
  }
}

function errorOf(outcome: Exclude<Outcome, { kind: "result" }>): Error {
  if (outcome.kind === "outdated") return new OutdatedWorker();
  if (outcome.kind === "failure") return new Failure(outcome.problem);
  return new ProjectError(outcome.problems);
}

function stoppedEarly({ code, signal }: Deno.CommandStatus): Failure {
  const cause = signal ?? `exit code ${code}`;
  return new Failure({
    code: "process-stopped",
    message: `The process that loads the project ended with no answer (${cause})`,
    hint: "See standard error. It may have run out of memory, or the project's code may exit.",
  });
}

/** What a service knows of the process that it runs in. */
export interface Host {
  options: ProjectOptions;
  /** Aborted once another process takes the calls. Those under way here may still finish. */
  retired: AbortSignal;
  /** How many calls are under way. */
  calls(): number;
}

/** The child's side. It runs the calls side by side, as methods of the service that it creates. */
export async function serveCalls(createService: (host: Host) => object): Promise<void> {
  const { messages, send } = connectToParent<Message, Reply>({ leadsGroup: true });
  const retiring = new AbortController();
  const running = new Set<number>();
  let service: object = {};

  const perform = async (message: Message): Promise<unknown> => {
    const { id } = message;
    if (message.kind === "start") {
      const host = { options: message.options, retired: retiring.signal };
      service = createService({ ...host, calls: () => running.size });
    }
    if (message.kind === "retire") retiring.abort();
    if (message.kind !== "call") return;
    const args = message.args.map(({ value }) => value);
    if (message.hasListener) args.push((event: unknown) => send({ id, kind: "event", event }));
    running.add(id);
    try {
      return await Reflect.apply(Reflect.get(service, message.method), service, args);
    } finally {
      running.delete(id);
    }
  };

  addEventListener("unhandledrejection", ({ reason }) => {
    for (const id of running) send({ id, kind: "failure", problem: strayRejection(reason) });
    Deno.kill(-Deno.pid, "SIGKILL");
  });
  for await (const message of messages) {
    const { id } = message;
    perform(message).then((result) => send({ id, kind: "result", result }))
      .catch((error) => send({ id, ...outcomeOf(error) }));
  }
  // The parent is gone. This ends the processes that this one has started, too.
  Deno.kill(-Deno.pid, "SIGKILL");
}

function outcomeOf(error: unknown): Outcome {
  if (error instanceof OutdatedWorker) return { kind: "outdated" };
  if (error instanceof ProjectError) return { kind: "project_error", problems: error.problems };
  return { kind: "failure", problem: problemsOf(error)[0]! };
}
