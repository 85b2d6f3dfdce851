/** The command's two streams: results on one, progress and problems on the other. */

import { AsyncLocalStorage } from "node:async_hooks";
import type { RunEvent } from "../core/result.ts";
import { clip, joinLines, oneLine } from "../report/text.ts";

type Loading = Extract<RunEvent, { type: "loading" }>;

const CLEAR_LINE = "\r\x1b[K";
const LONGEST_PROGRESS = 60;
/** Where a line cannot be redrawn, a load gets one after a few seconds, and then now and again. */
const LOG_SECONDS = { first: 3, every: 10 };

export type Output = Pick<typeof Deno.stdout, "writeSync" | "isTerminal">;

export interface Streams {
  stdin: Pick<typeof Deno.stdin, "isTerminal">;
  stdout: Output;
  stderr: Output;
}

const redirected = new AsyncLocalStorage<Streams>();
const streams = (): Streams => redirected.getStore() ?? Deno;

/** The running command's streams. Commands use these, and never the process's own. */
export const stdin: Streams["stdin"] = { isTerminal: () => streams().stdin.isTerminal() };
export const stdout = output("stdout");
export const stderr = output("stderr");

function output(name: "stdout" | "stderr"): Output {
  return {
    writeSync: (bytes) => streams()[name].writeSync(bytes),
    isTerminal: () => streams()[name].isTerminal(),
  };
}

/** Gives `work` other streams than the process's. Calls that overlap each keep their own. */
export function withStreams<T>(replacements: Streams, work: () => T): T {
  return redirected.run(replacements, work);
}

/** Writes all of the text. A closed pipe, as after `head`, is not an error. */
export function print(stream: Output, text: string): void {
  let bytes = new TextEncoder().encode(text);
  try {
    while (bytes.length > 0) bytes = bytes.subarray(stream.writeSync(bytes));
  } catch (error) {
    if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
  }
}

export function printLines(stream: Output, lines: readonly string[]): void {
  print(stream, joinLines(lines));
}

export function hasColour(stream: Output): boolean {
  return isScreen(stream) && !Deno.noColor;
}

/** Sends what a project's own code logs to standard error, where it cannot corrupt a result. */
export function divertConsole(): void {
  console.log =
    console.info =
    console.debug =
    console.dir =
    console.table =
      console.error;
}

/**
 * Runs `work` and prints its waits, warnings and slow loads to standard error. On a terminal, it also
 * keeps one line of progress up to date.
 */
export async function withProgress<T>(
  work: (onEvent: (event: RunEvent) => void) => Promise<T>,
): Promise<T> {
  const isLive = isScreen(stderr);
  const replaceLine = (text: string) => {
    if (isLive) print(stderr, CLEAR_LINE + oneLine(clip(text, LONGEST_PROGRESS)));
  };
  const dueAt = new Map<string, number>();
  const logLoad = (event: Loading) => {
    if (event.seconds < (dueAt.get(event.source) ?? LOG_SECONDS.first)) return;
    dueAt.set(event.source, event.seconds + LOG_SECONDS.every);
    printLines(stderr, [oneLine(progressOf(event))]);
  };
  try {
    return await work((event) => {
      if (event.type === "loading" && !isLive) return logLoad(event);
      if (!("message" in event)) return replaceLine(progressOf(event));
      replaceLine("");
      printLines(stderr, [oneLine(event.message)]);
    });
  } finally {
    replaceLine("");
  }
}

function progressOf(event: Exclude<RunEvent, { message: string }>): string {
  switch (event.type) {
    case "loading":
      return `Loading ${event.source} (${Math.ceil(event.bytes / 1e6)} MB)… ${event.seconds} s`;
    case "table":
      return `Running… table ${event.table.name}`;
    case "check":
      return `Running… check ${event.check.id}`;
    case "step":
      return `Running… ${event.session} step ${event.step.step}`;
  }
}

function isScreen(stream: Output): boolean {
  return stream.isTerminal() && Deno.env.get("TERM") !== "dumb";
}
