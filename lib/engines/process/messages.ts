/** JSON messages, one a line, between tieout and a child process. */

import type { SqlErrorCause } from "../engine.ts";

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

export function encodeMessage(message: unknown): Uint8Array {
  return new TextEncoder().encode(`${JSON.stringify(message)}\n`);
}

/** Starts a reply. A project's own code may write to the child's standard output too. */
const MARK = "\x1e";

export function encodeReply<T>(reply: Reply<T>): Uint8Array {
  return new TextEncoder().encode(`\n${MARK}${JSON.stringify(reply)}\n`);
}

/** Whatever else the child prints goes to standard error. */
export async function* readReplies<T>(
  stream: ReadableStream<Uint8Array>,
): AsyncGenerator<Reply<T>> {
  for await (const line of readLines(stream)) {
    if (line.startsWith(`${MARK}{"kind":`)) yield JSON.parse(line.slice(MARK.length));
    else if (line !== "") console.error("%s", line);
  }
}

/** A child says `ready` once, and then replies to each request in turn. */
export type Reply<T> =
  | { kind: "ready" }
  | { kind: "answer"; answer: T }
  | { kind: "error"; message: string; cause: SqlErrorCause };
