/** `receipt.json`: what a release rested on. Every later version of tieout must open this format. */

import { z } from "zod";
import { newerFormat } from "../core/format_version.ts";
import { hashJson } from "../core/hash.ts";
import { loadMark } from "../core/history.ts";
import { jsonText } from "../core/save.ts";
import { COLUMN_TYPES } from "../core/value.ts";

/** Version 1 holds every row and every variable, and so reads as one that left nothing out. */
export const RECEIPT_VERSION = 2;

const hash = z.string().regex(/^[0-9a-f]{64}$/);
const value = z.union([z.null(), z.boolean(), z.number(), z.string()]);
const values = z.record(z.string(), value);

export const receiptApproval = z.object({
  decision: z.string(),
  reviewer: z.string(),
  by: z.string(),
  note: z.string(),
  decided_at: z.string().optional(),
  bound: z.boolean(),
  covers_figures: z.literal(true).optional(),
  signed_with: z.string().optional(),
}).nullable();

const step = z.object({
  step: z.string(),
  kind: z.string(),
  status: z.string(),
  fingerprint: hash,
  approval: receiptApproval,
  proposed_sql: z.string().nullable(),
  sql: z.string().nullable(),
  columns: z.array(z.object({ name: z.string(), type: z.enum(COLUMN_TYPES) })),
  /** With `whole`, only the cells that the note cites or shows, and a row may be there in parts. */
  rows: z.array(z.record(z.string(), z.union([value, values]))).nullable(),
  /** Stands for the result if `rows` leaves any of it out. See `hashRows`. */
  whole: z.object({
    row_count: z.int(),
    sha256: hash,
    grids: z.array(z.object({ column: z.string(), width: z.int().positive(), offset: z.int() })),
  }).optional(),
  /** A digest of each table that it read. */
  data: z.record(z.string(), hash),
});

const schema = z.object({
  version: z.literal([1, RECEIPT_VERSION]),
  session: z.string(),
  label: z.string(),
  released_at: z.iso.datetime(),
  /** From version 2: the name of the engine. */
  engine: z.string().optional(),
  /** The other files of the release. */
  files: z.record(z.string(), hash),
  /** The hash of the first entry of the whole log, and of each entry of the release's run. */
  log: z.object({ origin: hash, entries: z.array(z.object({ seq: z.int(), hash })) }),
  /** The session as its authors wrote it. */
  written: z.object({ draft: hash, claims: hash, plan: hash, approvals: hash }),
  /** The draft with its placeholders filled in. */
  text_sha256: hash,
  /** From version 2: a hash of that text and of every step's SQL and rows. */
  digest: hash.optional(),
  /** Of the variables that were used: those that the command line set, and all their values. */
  overrides: values,
  vars: z.record(z.string(), z.json()),
  steps: z.array(step),
  /** From version 2: the incremental tables that it rested on, and how far each had got. */
  history: z.array(z.object({ table: z.string(), mark: loadMark, digest: hash.optional() }))
    .optional(),
  claims: z.array(z.object({
    id: z.string(),
    kind: z.string(),
    text: z.string(),
    verdict: z.enum(["ok", "assumption"]),
    actual: value,
  })),
});

export type Receipt = z.output<typeof schema>;
export type ReceiptStep = z.output<typeof step>;

/** The text of the file: the receipt, then a hash of it all as `sha256`. */
export function sealReceipt(receipt: Receipt): string {
  return jsonText({ ...receipt, sha256: hashJson(receipt) });
}

/** `fault` completes the sentence "The receipt …". It has a `hint` if the file is not to blame. */
export type OpenedReceipt = { receipt: Receipt } | { fault: string; hint?: string };

/** Layout and line ends make no difference. */
export function openReceipt(text: string): OpenedReceipt {
  const stored = parseJson(text);
  const newer = newerFormat(stored, { subject: "", known: RECEIPT_VERSION });
  if (newer) return { fault: newer.message.trim(), hint: newer.hint };
  const sealed = z.looseObject({ version: z.number(), sha256: hash }).safeParse(stored);
  if (!sealed.success) {
    return { fault: "is damaged: it is no JSON object with a version and a hash" };
  }
  const { sha256, ...content } = sealed.data;
  if (hashJson(content) !== sha256) return { fault: "was edited: it does not match its own hash" };
  const { error } = schema.safeParse(content);
  if (error) return { fault: `has an invalid "${error.issues[0]?.path.join(".")}"` };
  // Zod's own copy would lack a column or a variable that is named __proto__.
  return { receipt: content as Receipt };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
