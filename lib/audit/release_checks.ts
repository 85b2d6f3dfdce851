/** Tests a release against its receipt without a replay: its files, its log and what its authors wrote. */

import { basename, join } from "node:path";
import type { Difference, StepResult } from "../core/result.ts";
import { listFolder, type ProjectFiles } from "../project/files.ts";
import {
  hashFile,
  LOG_FILE,
  readReleased,
  type Receipt,
  RECEIPT_FILE,
  type StoredRelease,
} from "../project/releases.ts";
import { ProjectError } from "../core/diagnostic.ts";
import { isRecordOf, type Link } from "./entry.ts";
import { chainFaults, type LogEntry, type LogFault, readLog } from "./log.ts";

const RESTORE = "Restore the release's folder from version control.";

const WRITTEN: [part: keyof Receipt["written"], subject: string][] = [
  ["draft", "The draft has"],
  ["claims", "The claims have"],
  ["plan", "The plan has"],
  ["approvals", "The approvals have"],
];

/** Empty if the folder holds what was released, and nothing else. */
export async function folderDifferences(
  release: StoredRelease,
  files: ProjectFiles,
): Promise<Difference[]> {
  const { folder } = release;
  const fault = (code: string, { name, is }: { name: string; is: string }) => ({
    code,
    message: `${files.name(join(folder, name))} ${is}`,
    hint: RESTORE,
  });
  if ("fault" in release) {
    const { fault: is, hint = RESTORE } = release;
    return [{ ...fault("bad-receipt", { name: RECEIPT_FILE, is }), hint }];
  }

  const { receipt } = release;
  const differences: Difference[] = [];
  for (const [name, hash] of Object.entries(receipt.files)) {
    const content = readReleased(folder, name);
    if (!content) {
      differences.push(fault("missing-file", { name, is: "is missing" }));
    } else if (hashFile(name, content) !== hash) {
      const inLog = name === LOG_FILE
        ? await logDifferences(join(folder, name), { receipt, files, excerpt: true })
        : [];
      const changed = fault("changed-file", { name, is: "is not the file that was released" });
      differences.push(...inLog.length > 0 ? inLog : [changed]);
    }
  }
  const added = listFolder(folder).map((path) => basename(path))
    .filter((name) => name !== RECEIPT_FILE && !Object.hasOwn(receipt.files, name));
  return differences.concat(added.map((name) => ({
    ...fault("added-file", { name, is: "is not part of the release" }),
    hint: "Move it out of the release's folder.",
  })));
}

export function writtenDifferences(receipt: Receipt, written: Receipt["written"]): Difference[] {
  return WRITTEN.filter(([part]) => written[part] !== receipt.written[part])
    .map(([part, subject]) => ({
      code: `changed-${part}`,
      message: `${subject} changed since release ${receipt.label}`,
      hint: "Undo the change, or release again under a new label.",
    }));
}

/**
 * The part of the log that holds the run which gave `steps`, without any text that could quote data. Of
 * an entry that another run wrote in between, only its link in the chain stays. Throws a
 * `ProjectError` if the log is damaged.
 */
export async function excerptLog(
  path: string,
  { steps, files }: { steps: readonly StepResult[]; files: ProjectFiles },
): Promise<{ text: string; log: Receipt["log"] }> {
  const { entries, faults } = await readLog(path);
  const [damage] = [...faults, ...chainFaults(entries)];
  const run = [...Map.groupBy(entries, ({ run }) => run).values()]
    .findLast((run) =>
      run.length === steps.length && steps.every((s, i) => isRecordOf(run[i]!, s))
    );
  if (damage || !run) {
    throw new ProjectError([{
      code: "damaged-log",
      message: `Cannot release on ${files.name(path)}: ${damage?.message ?? "it lacks this run"}`,
      hint: "Find out who changed it. To start a new log, move this one away for safe keeping.",
    }]);
  }
  const part = entries.slice(entries.indexOf(run[0]!), entries.indexOf(run.at(-1)!) + 1);
  const published = part.map((entry) => run.includes(entry) ? withoutValues(entry) : linkOf(entry));
  return {
    text: published.map((entry) => `${JSON.stringify(entry)}\n`).join(""),
    log: { origin: entries[0]!.hash, entries: part.map(({ seq, hash }) => ({ seq, hash })) },
  };
}

/** A step's `detail`, unless an engine or a check wrote it: their messages can quote the data. */
export function publishedDetail({ status, detail }: Pick<StepResult, "status" | "detail">): string {
  return status === "failed" || status === "done" ? "" : detail;
}

/** `withheld` names the fields that were emptied. A check writes group names into its queries. */
function withoutValues(entry: LogEntry): LogEntry & { withheld?: string[] } {
  const detail = publishedDetail(entry);
  const withheld = [
    ...detail === entry.detail ? [] : ["detail"],
    ...entry.queries.length === 0 ? [] : ["queries"],
  ];
  return withheld.length === 0 ? entry : { ...entry, detail, queries: [], withheld };
}

function linkOf({ version, seq, previous, hash }: LogEntry): Link & { withheld: string[] } {
  return { version, seq, run: "", at: "", previous, hash, withheld: ["all"] };
}

/**
 * What breaks the chain or, if nothing does, which of the release's entries are gone. A log with
 * another first entry, as in a fresh clone, never held them and is not asked to.
 */
export async function logDifferences(
  path: string,
  { receipt, files, excerpt = false }: { receipt: Receipt; files: ProjectFiles; excerpt?: boolean },
): Promise<Difference[]> {
  const { entries, faults } = await readLog(path);
  // An entry with fields withheld cannot match its hash. The file's hash covers it instead.
  const partial = entries.filter((entry) => excerpt && "withheld" in entry).map(({ seq }) => seq);
  const broken = [...faults, ...chainFaults(entries, { excerpt })]
    .filter(({ kind, seq = 0 }) => kind !== "edited" || !partial.includes(seq));
  const heldThem = excerpt || entries[0]?.hash === receipt.log.origin;
  const found = broken.length === 0 && heldThem ? lostEntries(entries, receipt) : broken;
  return found.map(({ kind, message }) => ({
    code: `${kind}-entry`,
    message: `In ${files.name(path)}, ${message}`,
    hint: "tieout never changes an entry. Find out who did, and restore the file.",
  }));
}

/** A chain that was cut short, or hashed anew after an edit, is unbroken. Only the receipt shows it. */
function lostEntries(entries: readonly LogEntry[], { log }: Receipt): LogFault[] {
  const hashes = new Map(entries.map(({ seq, hash }) => [seq, hash]));
  return log.entries.filter(({ seq, hash }) => hashes.get(seq) !== hash).map(({ seq }) =>
    hashes.has(seq)
      ? { kind: "edited", message: `entry ${seq} was edited or replaced since the release` }
      : { kind: "removed", message: `entry ${seq} was removed` }
  );
}
