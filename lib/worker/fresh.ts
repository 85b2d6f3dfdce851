/**
 * Deno caches what it imports, so a process that outlives an edit of the config would go on under
 * the old one. A long-lived front door therefore runs each action in a process of its own.
 */

import { Failure } from "../core/diagnostic.ts";
import type { RunEvent } from "../core/result.ts";
import {
  configFlags,
  encodeMessage,
  permissionFlags,
  readLines,
} from "../engines/process/channel.ts";
import { type Outcome, type Reply, type Request, unwrap } from "./protocol.ts";

/** An action's input, inbox, events and result all travel as JSON. */
type Action<Event> = (
  input: never,
  progress: { onEvent(event: Event): void },
  inbox: AsyncIterable<never>,
) => unknown;

/** Names a module whose default export is `Actions`, without loading it. */
export interface ActionTable<Actions extends Record<string, Action<Event>>, Event = RunEvent> {
  /** Its URL, as `import.meta.resolve` gives it. */
  module: string;
  /** Never set: it carries the types. */
  types?: [Actions, Event];
}

interface Call<Name, Input, Event> {
  action: Name;
  input: Input;
  /** Further messages, for an action that takes them as they come. */
  inbox?: ReadableStream<unknown>;
  /** Kills the process and all that it has started. The call then rejects with the signal's reason. */
  signal?: AbortSignal;
  onEvent?: (event: Event) => void;
}

/**
 * Runs one action in a new process, which has ended by the time that this settles. Rejects with the
 * action's `ProjectError`, and with a `Failure` for anything else that goes wrong in there. Whatever
 * the action prints goes to standard error.
 */
export async function inFreshProcess<
  Event,
  Actions extends Record<string, Action<Event>>,
  Name extends keyof Actions & string,
>(
  { module }: ActionTable<Actions, Event>,
  { action, input, inbox, signal, onEvent }: Call<Name, Parameters<Actions[Name]>[0], Event>,
): Promise<Awaited<ReturnType<Actions[Name]>>> {
  signal?.throwIfAborted();
  const request: Request = { module, action, input, mark: crypto.randomUUID() };
  const entry = import.meta.resolve("./child.ts");
  const flags = [...configFlags(), ...permissionFlags()];
  const child = new Deno.Command(Deno.execPath(), {
    args: ["run", "--quiet", "--no-prompt", ...flags, entry, String(Deno.pid)],
    stdin: "piped",
    stdout: "piped",
    // It leads a process group, so that what it starts, such as a model's command, ends with it.
    detached: true,
  }).spawn();
  const kill = () => killGroup(child.pid);
  signal?.addEventListener("abort", kill);
  const ended = child.status.finally(() => signal?.removeEventListener("abort", kill));
  // A child that dies before it has read this is reported below, for giving no answer.
  const encoder = new TransformStream({
    start: (lines) => lines.enqueue(encodeMessage(request)),
    transform: (message, lines) => lines.enqueue(encodeMessage(message)),
  });
  (inbox ?? ReadableStream.from([])).pipeThrough(encoder).pipeTo(child.stdin).catch(() => {});
  let last: Outcome | undefined;
  try {
    for await (const reply of repliesIn(child.stdout, request.mark)) {
      if (reply.kind === "event") onEvent?.(reply.event as Event);
      else last = reply;
    }
  } catch (error) {
    kill();
    throw error;
  } finally {
    await ended;
  }
  signal?.throwIfAborted();
  if (!last) throw stoppedEarly(await ended);
  return unwrap(last) as Awaited<ReturnType<Actions[Name]>>;
}

function killGroup(leader: number): void {
  try {
    Deno.kill(-leader, "SIGKILL");
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

async function* repliesIn(output: ReadableStream<Uint8Array>, mark: string): AsyncGenerator<Reply> {
  for await (const line of readLines(output)) {
    if (line.startsWith(mark)) yield JSON.parse(line.slice(mark.length));
    else if (line !== "") console.error("%s", line);
  }
}

function stoppedEarly({ code, signal }: Deno.CommandStatus): Failure {
  return new Failure({
    code: "process-stopped",
    message: `The process that loads the project ended with no answer (${
      signal ?? `exit code ${code}`
    })`,
    hint: "See standard error. It may have run out of memory, or the project's code may exit.",
  });
}
