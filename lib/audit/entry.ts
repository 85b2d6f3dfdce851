/** One line of an audit log: what it says of a step, how it joins the hash chain, and what breaks that. */

import { z } from "zod";
import { hashJson, sha256 } from "../core/hash.ts";
import type { StepResult } from "../core/result.ts";

export const LOG_VERSION = 1;

/** What ties an entry into the chain. Every later version keeps these fields. */
const link = z.object({
  version: z.int().positive(),
  /** Counted from 1, over the whole log. */
  seq: z.int().positive(),
  /** Shared by the entries of one run. */
  run: z.string(),
  /** When it was written, in UTC, by the clock of that machine. */
  at: z.string(),
  /** The `hash` of the entry before. Null in the first. */
  previous: z.string().nullable(),
  /** Covers every other field of the entry. */
  hash: z.string(),
});

export type Link = z.output<typeof link>;

/** Only the fields of `Link` are validated on reading. The hash protects the others. */
export type LogEntry = Link & StepRecord & { session: string };

export function chainEntry<Body extends object>(
  body: Body,
  { run, after }: { run: string; after: Link | undefined },
): Link & Body {
  const entry = {
    version: LOG_VERSION,
    seq: (after?.seq ?? 0) + 1,
    run,
    at: new Date().toISOString(),
    ...body,
    previous: after?.hash ?? null,
  };
  return { ...entry, hash: hashJson(entry) };
}

export function isIntact({ hash, ...rest }: Link): boolean {
  return hash === hashJson(rest);
}

/** Closes a line whose write was cut short, so that it need not be erased. */
export const TORN_MARK = " <torn>";

/**
 * Reads one line, with its line break. A write ends with that break, so only a line that lacks it,
 * or was marked for lacking it, can be `torn`.
 */
export function parseLine(line: string): LogEntry | "blank" | "torn" | "unreadable" {
  const text = line.trim();
  if (text === "") return "blank";
  try {
    const value: unknown = JSON.parse(text);
    return link.safeParse(value).success ? value as LogEntry : "unreadable";
  } catch {
    const cutShort = !line.endsWith("\n") || text.endsWith(TORN_MARK);
    return cutShort && text.startsWith("{") ? "torn" : "unreadable";
  }
}

/**
 * A step's result, or a read that an agent made outside any plan. The fields are listed one by one,
 * so that a new field of a result does not reach the log by accident.
 */
export type LoggedStep = Pick<
  StepResult,
  | "step"
  | "kind"
  | "agent"
  | "purpose"
  | "status"
  | "detail"
  | "fingerprint"
  | "rendered_fingerprint"
  | "proposed_sql"
  | "sql"
  | "sql_sha256"
  | "params"
  | "data"
  | "result_sha256"
  | "check"
  | "passed"
  | "approval"
  | "queries"
  | "rows"
>;

type StepRecord = ReturnType<typeof recordOf>;

/** What the log says of a step: hashes of results and data, never their values. */
export function recordOf(result: LoggedStep) {
  const { step, kind, check, agent, purpose, status, detail, passed, fingerprint } = result;
  const { proposed_sql, sql, sql_sha256, params, queries = [], result_sha256, data } = result;
  return {
    step,
    kind,
    check,
    agent,
    purpose,
    /** Null where no decision applied. */
    approval: result.approval ?? null,
    status,
    detail,
    passed,
    fingerprint,
    rendered_fingerprint: result.rendered_fingerprint,
    proposed_sql,
    proposed_sha256: proposed_sql === null ? null : sha256(proposed_sql),
    sql,
    sql_sha256,
    params,
    /** The SQL that a check step ran. */
    queries: queries.map((sql) => ({ sql, sql_sha256: sha256(sql) })),
    row_count: result.rows?.length ?? null,
    result_sha256,
    data,
  };
}

/** Whether a log's entry says of a step all that `recordOf` would now. */
export function isRecordOf(entry: StepRecord, result: LoggedStep): boolean {
  return hashJson({ ...entry, ...recordOf(result) }) === hashJson(entry);
}

/** Row order is left out: SQL promises none, and a hidden column may have decided it. */
export function hashResult({ columns, rows }: Pick<StepResult, "columns" | "rows">): string | null {
  return rows && hashJson({
    columns: columns.map(({ name }) => name),
    rows: rows.map((row) => hashJson(row)).sort(),
  });
}

export interface LogFault {
  kind: "unreadable" | "edited" | "removed" | "reordered" | "repeated";
  message: string;
  /** The entry at fault or, for one that cannot be read, its line. */
  seq?: number;
  line?: number;
}

/**
 * Empty for an unbroken chain from entry 1 or, with `excerpt`, from wherever it starts. Entries cut
 * from the end leave no trace here: only a hash kept elsewhere shows that.
 */
export function chainFaults(
  entries: readonly Link[],
  { excerpt = false }: { excerpt?: boolean } = {},
): LogFault[] {
  const faults: LogFault[] = [];
  const report = (kind: LogFault["kind"], seq: number, message: string) =>
    faults.push({ kind, seq, message });

  const bySeq = new Map<number, Link>();
  const edited = new Set<number>();
  let before = 0;
  for (const entry of entries) {
    const { seq } = entry;
    if (!isIntact(entry)) {
      edited.add(seq);
      report("edited", seq, `entry ${seq} was edited: it does not match its hash`);
    } else if (bySeq.has(seq)) {
      report("repeated", seq, `entry ${seq} is repeated`);
    } else if (seq < before) {
      report("reordered", seq, `entry ${seq} was reordered: it comes after entry ${before}`);
    }
    if (!bySeq.has(seq)) bySeq.set(seq, entry);
    if (!edited.has(seq)) before = seq;
  }

  const ordered = [...bySeq.values()].sort((a, b) => a.seq - b.seq);
  for (const [i, { seq, previous }] of ordered.entries()) {
    const earlier = ordered[i - 1];
    if (!earlier && excerpt) continue;
    const due = (earlier?.seq ?? 0) + 1;
    if (seq > due) {
      const gone = seq - due === 1 ? `entry ${due} was` : `entries ${due} to ${seq - 1} were`;
      report("removed", due, `${gone} removed`);
    } else if (previous !== (earlier?.hash ?? null) && !edited.has(seq) && !edited.has(seq - 1)) {
      const message = earlier
        ? `entry ${earlier.seq} was edited or replaced: entry ${seq} holds another hash for it`
        : "entry 1 was edited: it names an entry before it";
      report("edited", earlier?.seq ?? seq, message);
    }
  }
  return faults;
}
