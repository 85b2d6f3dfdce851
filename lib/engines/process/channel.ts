/**
 * Child processes, for work that only killing a process can stop. This file starts one and carries
 * JSON messages to and from it, one a line. `pool.ts` and `child.ts` are the two sides of a query
 * process, and `lib/worker/` uses the same channel. `watchdog.ts` and `cleanup.ts` make sure that
 * nothing outlives tieout.
 *
 * It imports no package, since a query process must start fast.
 */

import { fileURLToPath } from "node:url";

export interface Program {
  /** A module that calls `connectToParent`. */
  module: URL;
  /** Deno's flags for it: what it may do. */
  flags: string[];
  /** It leads a process group, so that whatever it starts is killed with it. */
  leadsGroup?: boolean;
}

/** The parent's end of the channel. */
export class ChildProcess<Sent, Received> implements AsyncDisposable {
  /** Ends when the child does. Whatever else the child prints goes to standard error. */
  readonly messages: AsyncGenerator<Received, undefined>;
  readonly status: Promise<Deno.CommandStatus>;
  readonly #kill: () => void;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  #running = true;

  constructor({ module, flags, leadsGroup = false }: Program) {
    // It starts each line of a message, as a project's own code may write to standard output too.
    const mark = crypto.randomUUID();
    const child = new Deno.Command(Deno.execPath(), {
      args: ["run", "--quiet", "--no-prompt", ...flags, module.href, String(Deno.pid), mark],
      stdin: "piped",
      stdout: "piped",
      detached: leadsGroup,
    }).spawn();
    this.status = child.status.finally(() => this.#running = false);
    this.#kill = leadsGroup ? () => Deno.kill(-child.pid, "SIGKILL") : () => child.kill("SIGKILL");
    this.#input = child.stdin.getWriter();
    this.messages = markedMessages(child.stdout, mark);
  }

  get running(): boolean {
    return this.#running;
  }

  /** Sending to a child that has died is not an error: `messages` ends instead. */
  send(message: Sent): void {
    this.#input.write(encodeMessage(message)).catch(() => {});
  }

  kill(): void {
    try {
      if (this.#running) this.#kill();
    } catch (error) {
      if (!(error instanceof Deno.errors.NotFound)) throw error;
    }
    this.#running = false;
  }

  /** Kills the child, and resolves once it has ended. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.kill();
    await this.status;
    await Promise.allSettled([this.#input.close(), this.messages.return(undefined)]);
  }
}

async function* markedMessages<T>(
  output: ReadableStream<Uint8Array>,
  mark: string,
): AsyncGenerator<T, undefined> {
  for await (const line of readLines(output)) {
    if (line.startsWith(mark)) yield JSON.parse(line.slice(mark.length));
    else if (line !== "") console.error("%s", line);
  }
}

/** The child's end of the channel. From this call on, the process ends when its parent does. */
export function connectToParent<Received, Sent>(
  { leadsGroup }: Pick<Program, "leadsGroup"> = {},
): { messages: AsyncGenerator<Received>; send(message: Sent): void } {
  const name = leadsGroup ? "group" : "process";
  new Worker(new URL("./watchdog.ts", import.meta.url), { type: "module", name });
  const [_parent, mark] = Deno.args;
  return {
    messages: readMessages(Deno.stdin.readable),
    // Synchronous, so that a message is on its way before the thread is next blocked.
    send(message) {
      let bytes = new TextEncoder().encode(`\n${mark}${JSON.stringify(message)}\n`);
      try {
        while (bytes.length > 0) bytes = bytes.subarray(Deno.stdout.writeSync(bytes));
      } catch (error) {
        // The parent is gone, and the watchdog is about to notice.
        if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
      }
    },
  };
}

export function encodeMessage(message: unknown): Uint8Array {
  return new TextEncoder().encode(`${JSON.stringify(message)}\n`);
}

export async function* readMessages<T>(stream: ReadableStream<Uint8Array>): AsyncGenerator<T> {
  for await (const line of readLines(stream)) yield JSON.parse(line);
}

/** A last line with no line break was cut short, and is left out. */
export async function* readLines(stream: ReadableStream<Uint8Array>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let partial = "";
  for await (const bytes of stream) {
    const [first = "", ...others] = decoder.decode(bytes, { stream: true }).split("\n");
    const lines = [partial + first, ...others];
    partial = lines.pop() ?? "";
    yield* lines;
  }
}

/**
 * Deno's flags for a child process that imports tieout's libraries. Under `node_modules`, Deno finds
 * no config by itself. `bin/tieout` names the lock file, to keep Deno from writing there.
 */
export function configFlags(): string[] {
  const config = fileURLToPath(new URL("../../../deno.json", import.meta.url));
  const lock = Deno.env.get("TIEOUT_LOCK");
  return [`--config=${config}`, ...lock ? [`--lock=${lock}`] : []];
}

const PERMISSIONS = ["read", "write", "env", "run", "net", "ffi", "sys"] as const;

/** Deno's flags for a child process that may do what this one may do without restriction. */
export function permissionFlags(): string[] {
  const granted = PERMISSIONS.filter((name) =>
    Deno.permissions.querySync({ name }).state === "granted"
  );
  return granted.length === PERMISSIONS.length
    ? ["--allow-all"]
    : granted.map((name) => `--allow-${name}`);
}
