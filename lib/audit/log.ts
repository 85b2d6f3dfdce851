/**
 * A session's audit log: JSON lines in a hash chain, of which no byte is ever changed or removed.
 * `entry.ts` has the format of a line, and `release_checks.ts` tests a release against its receipt.
 */

import { dirname, join } from "node:path";
import { ProjectError } from "../core/diagnostic.ts";
import { newerFormat } from "../core/format_version.ts";
import { syncFolder, writeToDisk } from "../core/save.ts";
import {
  chainEntry,
  isIntact,
  isRecordOf,
  type Link,
  LOG_VERSION,
  type LogEntry,
  type LogFault,
  type LoggedStep,
  parseLine,
  recordOf,
  TORN_MARK,
} from "./entry.ts";
import { Buffer } from "node:buffer";
import type { Progress } from "../core/progress.ts";
import { displayPath, type Folders } from "../project/folders.ts";

export { chainFaults, type LogFault } from "./entry.ts";
export type { LogEntry } from "./entry.ts";

export function logPath(out: string, session: string): string {
  return join(out, "audit", `${session}.jsonl`);
}

/**
 * `faults` are the lines that cannot be read; `chainFaults` judges the entries. A torn line is
 * neither, and a missing file is an empty log. Throws a `ProjectError` for a later version.
 */
export async function readLog(path: string): Promise<{ entries: LogEntry[]; faults: LogFault[] }> {
  const text = await Deno.readTextFile(path).catch((error) => {
    if (error instanceof Deno.errors.NotFound) return "";
    throw error;
  });
  const entries: LogEntry[] = [];
  const faults: LogFault[] = [];
  for (const [i, content] of (text.match(/[^\n]*\n|[^\n]+/g) ?? []).entries()) {
    const line = i + 1;
    const parsed = parseLine(content);
    if (parsed === "blank" || parsed === "torn") continue;
    if (parsed === "unreadable") {
      faults.push({ kind: "unreadable", line, message: `line ${line} is not a log entry` });
    } else {
      refuseNewer(parsed, path);
      entries.push(parsed);
    }
  }
  return { entries, faults };
}

/**
 * Chains `body` to the last entry, whoever else is appending. Only the end of the log is read.
 * Damage there is returned and left in place, where it goes on breaking the chain. Throws a
 * `ProjectError` if a later version wrote the last entry.
 */
export async function appendToLog<Body extends object>(
  path: string,
  { run, body }: { run: string; body: Body },
): Promise<{ entry: Link & Body; damage?: string }> {
  await Deno.mkdir(dirname(path), { recursive: true });
  using file = await Deno.open(path, { read: true, append: true, create: true });
  await file.lock(true);
  const { last, closing, damage } = await inspectEnd(file);
  refuseNewer(last, path);
  const entry = chainEntry(body, { run, after: last });
  await writeToDisk(file, new TextEncoder().encode(`${closing}${JSON.stringify(entry)}\n`));
  if (!last) await syncFolder(dirname(path));
  return { entry, damage };
}

function refuseNewer(entry: Link | undefined, path: string): void {
  const problem = newerFormat(entry, { subject: `The audit log ${path}`, known: LOG_VERSION });
  if (problem) throw new ProjectError([problem]);
}

/** `closing` is what must be written before a new line can start. */
async function inspectEnd(
  file: Deno.FsFile,
): Promise<{ last?: Link; closing: string; damage?: string }> {
  let closing = "";
  let damage: string | undefined;
  for await (const line of linesFromEnd(file)) {
    const parsed = parseLine(line);
    if (!line.endsWith("\n")) closing = parsed === "torn" ? `${TORN_MARK}\n` : "\n";
    if (parsed === "unreadable") damage = "a line at its end is not a log entry";
    if (typeof parsed === "string") continue;
    if (!isIntact(parsed)) damage = `entry ${parsed.seq} does not match its hash`;
    return { last: parsed, closing, damage };
  }
  return { closing, damage };
}

const BLOCK = 1 << 14;
const LINE_FEED = 0x0a;

/** The lines, last first, each with its line break if it has one. It reads no more than it yields. */
export async function* linesFromEnd(file: Deno.FsFile): AsyncGenerator<string> {
  let pending = Buffer.alloc(0);
  for (let position = (await file.stat()).size; position > 0;) {
    // Doubling keeps one very long line from being copied over and over.
    const block = Buffer.alloc(Math.min(position, Math.max(BLOCK, pending.length)));
    position -= block.length;
    await file.seek(position, Deno.SeekMode.Start);
    for (let filled = 0; filled < block.length;) {
      filled += await file.read(block.subarray(filled)) ?? block.length;
    }
    pending = Buffer.concat([block, pending]);
    for (let start; (start = pending.subarray(0, -1).lastIndexOf(LINE_FEED) + 1) > 0;) {
      yield pending.toString("utf8", start);
      pending = pending.subarray(0, start);
    }
  }
  if (pending.length > 0) yield pending.toString("utf8");
}

type Logger = (session: string, step: LoggedStep) => Promise<void>;

/** Writes every step of one run to its session's log. */
export function stepLogger({ project, out }: Folders, { onEvent }: Progress): Logger {
  const run = crypto.randomUUID();
  return async (session, step) => {
    const path = logPath(out, session);
    const { damage } = await appendToLog(path, { run, body: { session, ...recordOf(step) } });
    if (damage === undefined) return;
    const message = `The audit log ${displayPath(path, project)} is damaged: ${damage}. ` +
      "It was kept as it is, and this run is logged after it.";
    onEvent?.({ type: "warning", message });
  };
}

/** Logs a session's run, from its first step, only if some step differs from its last entry. */
export function changedRunLogger(folders: Folders, progress: Progress): Logger {
  const log = stepLogger(folders, progress);
  const runs = new Map<string, { known: LogEntry[]; unlogged: LoggedStep[] }>();
  return async (session, step) => {
    const run = runs.get(session) ??
      { known: (await readLog(logPath(folders.out, session))).entries, unlogged: [] };
    runs.set(session, run);
    run.unlogged.push(step);
    const last = run.known.findLast((entry) => entry.step === step.step);
    if (last && isRecordOf(last, step)) return;
    run.known = [];
    for (const earlier of run.unlogged.splice(0)) await log(session, earlier);
  };
}
