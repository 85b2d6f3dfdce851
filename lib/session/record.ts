/** Adds a record to `approvals.csv`. Writers take turns, and a killed one changes nothing. */

import { join } from "node:path";
// @ts-types="@types/papaparse"
import Papa from "papaparse";
import { Failure } from "../core/diagnostic.ts";
import { sameName } from "../core/names.ts";
import { lockReplaceable, saveFile } from "../core/save.ts";
import { findLayout } from "../sources/csv/layout.ts";
import { readRecords } from "../sources/records.ts";
import {
  APPROVAL_COLUMNS,
  type ApprovalRecord,
  columnName,
  FORMULA,
  PENDING,
  RARE_COLUMNS,
  recordsIn,
} from "./approvals.ts";

export type NewRecord = Omit<
  ApprovalRecord,
  "place" | "decided_at" | "lastFingerprint" | "firstFingerprint"
>;

/**
 * `supersedes` is the step's last record as the writer saw it, or null for none. If another has
 * been added since, this throws a `Failure` rather than overrule a decision unseen.
 */
export async function appendApproval(
  folder: string,
  { supersedes, ...record }: NewRecord & { supersedes?: ApprovalRecord | null },
): Promise<void> {
  const path = join(folder, "approvals.csv");
  using _lock = await lockReplaceable(path);
  const text = await Deno.readTextFile(path);
  const last = recordsIn(text.replaceAll("\r\n", "\n"), path)
    .findLast(({ step }) => sameName(step, record.step));
  const isSeen = APPROVAL_COLUMNS.every((column) => last?.[column] === supersedes?.[column]);
  if (last && supersedes !== undefined && !isSeen) throw overtaken(last);

  const [header = [], ...rows] = readRecords(text, { file: path }).map(({ fields }) => fields);
  const needed = [...APPROVAL_COLUMNS, ...RARE_COLUMNS.filter((column) => record[column])];
  const added = needed.filter((column) => !header.map(columnName).includes(column));
  const columns = [...header, ...added];
  const values: Record<string, string> = {
    ...record,
    decided_at: new Date().toISOString().replace(/\.\d+/, ""),
  };

  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const { dialect } = findLayout(text.replace(/^\uFEFF/, ""), {
    file: path,
    more: false,
    hint: "",
  });
  const style = { newline, delimiter: dialect.delimiter };
  // Earlier records stay byte for byte, unless the file first needs the optional columns.
  const earlier = added.length === 0
    ? text.replace(/\r?\n$/, "")
    : Papa.unparse([columns, ...rows.map((row) => columns.map((_, i) => row[i] ?? ""))], style);
  const line = Papa.unparse([columns.map((column) => values[columnName(column)] ?? "")], {
    ...style,
    escapeFormulae: FORMULA,
  });
  await saveFile(path, earlier + newline + line + newline);
}

/** The only record that a tool writes by itself. It halts the step under any policy, and says why. */
export function awaitPerson(folder: string, about: { step: string; note: string }): Promise<void> {
  const unsigned = { edited_sql: "", reviewer: "", fingerprint: "" };
  return appendApproval(folder, { ...about, ...unsigned, decision: PENDING });
}

function overtaken({ step, decision, reviewer }: ApprovalRecord): Failure {
  return new Failure({
    code: "decided-meanwhile",
    message: `Nothing was recorded: ${
      reviewer || "someone"
    } has meanwhile written "${decision}" for ${step}`,
    hint: `To overrule that, review it again with --step ${step}.`,
  });
}
