/** The schemas of `core/result.ts`. The compiler and the tests hold them to those types. */

import { z } from "@hono/zod-openapi";
import { loadMark } from "../../core/history.ts";
import type * as Core from "../../core/result.ts";
import { HALT_CODES, HOLD_CODES } from "../../core/result.ts";
import { COLUMN_TYPES } from "../../core/value.ts";
import { SIGNATURES } from "../../session/approvals.ts";
import { place, problem } from "./route.ts";

const text = z.string();
const texts = z.array(text);

export const value = z.union([z.null(), z.boolean(), z.number(), text]).meta({
  id: "Value",
  description: "A date is ISO text. So is a number that JSON cannot hold exactly.",
});
export const column = z.object({
  name: text,
  type: z.enum(COLUMN_TYPES),
  unit: z.literal("%").optional(),
  scale: z.number().optional(),
}).meta({ id: "Column" });
export const mention = z.object({
  text,
  line: z.int(),
  column: z.int(),
  start: z.int(),
  end: z.int(),
});

const row = z.record(text, value);
const status = z.enum(["pass", "warn", "fail", "error", "skip"]);
const verdict = z.enum([
  "ok",
  "mismatch",
  "not_run",
  "no_such_row",
  "not_in_text",
  "assumption",
]);
const span = { start: z.int(), end: z.int() };

export const tableResult = z.object({
  name: text,
  unique_id: text.optional(),
  kind: z.enum(["source", "model"]),
  status,
  rows: z.int().nullable(),
  columns: z.array(column),
  file: text,
  depends_on: texts,
  reused: z.boolean(),
  notes: texts,
  problem: problem.optional(),
}).meta({ id: "TableResult" }) satisfies z.ZodType<Core.TableResult>;

const checkResult = z.object({
  id: text,
  unique_id: text.optional(),
  table: text,
  also_reads: texts.optional(),
  status,
  severity: z.enum(["error", "warn"]),
  examined: z.int(),
  failures: z.int(),
  message: text,
  place,
  hint: text.optional(),
  sql: text.optional(),
  sample: z.array(row).optional(),
  stored: z.object({ file: text, rows: z.int(), truncated: z.boolean() }).optional(),
  reused: z.boolean(),
  live: z.boolean().optional(),
}).meta({ id: "CheckResult" }) satisfies z.ZodType<Core.CheckResult>;

export const movedFigure = z.object({ name: text, was: texts, now: texts });

/** The document gives one shape for every kind and status of step. */
type AnyStep = Pick<Core.StepResult, keyof Core.StepResult>;

export const stepFields = z.object({
  step: text,
  kind: z.enum(["query", "check", "recommend"]),
  purpose: text,
  agent: text,
  depends_on: texts,
  status: z.enum(["done", "not_reached", "halted", "rejected", "skipped", "blocked", "failed"]),
  halt: z.enum(HALT_CODES).optional().describe("Why it halted"),
  detail: text,
  hint: text.optional(),
  place,
  fingerprint: text,
  rendered_fingerprint: text.optional(),
  moved: z.array(movedFigure).optional(),
  approval: z.object({
    decision: z.enum(["approve", "edit", "reject"]),
    reviewer: text,
    by: z.enum(["reviewer", "policy"]),
    note: text,
    decided_at: text.optional(),
    bound: z.boolean(),
    covers_figures: z.literal(true).optional(),
    signed_with: z.enum(SIGNATURES).optional(),
  }).optional(),
  proposed_sql: text.nullable(),
  sql: text.nullable(),
  sql_sha256: text.nullable(),
  params: row,
  reads: texts,
  data: z.record(text, text),
  columns: z.array(column),
  rows: z.array(z.record(text, z.union([value, row]))).nullable(),
  result_sha256: text.nullable(),
  check: text.optional(),
  passed: z.boolean().optional(),
  queries: texts.optional(),
  alpha: z.number().optional(),
}) satisfies z.ZodType<AnyStep>;

const stepResult = stepFields.meta({ id: "StepResult" }) as z.ZodType<Core.StepResult>;

export const claimResult = z.object({
  id: text,
  kind: text,
  text,
  verdict,
  actual: value,
  formula: text,
  steps: texts,
  cells: z.array(z.object({ step: text, rows: z.array(z.int()), columns: texts })),
  message: text,
  hint: text.optional(),
  correction: text.optional(),
  slip: text.optional(),
  direction: z.enum(["checked", "contradicted", "not_checked"]).optional(),
  significance: z.enum(["checked", "contradicted"]).optional(),
  place,
  occurrences: z.array(mention),
  source: text.optional(),
  quoted: z.object({ session: text, claim: text, verdict }).optional(),
}).meta({ id: "ClaimResult" }) satisfies z.ZodType<Core.ClaimResult>;

const blockResult = z.object({
  kind: z.enum(["chart", "table"]),
  step: text,
  ...span,
  place,
  status: z.enum(["ok", "not_run", "unfit"]),
  message: text,
  hint: text.optional(),
  title: text,
  note: text,
  columns: texts.optional(),
  spec: z.any().optional().describe("Vega-Lite, with its data"),
  table: z.object({
    columns: z.array(z.object({ label: text, align: z.enum(["left", "right"]) })),
    rows: z.array(texts),
  }).optional(),
}) satisfies z.ZodType<Core.BlockResult>;

const difference = z.object({
  ...problem.shape,
  diff: z.object({ before: text, after: text }).optional(),
});

export const sessionResult = z.object({
  name: text,
  steps: z.array(stepResult),
  draft: text.nullable(),
  text: text.nullable(),
  claims: z.array(claimResult),
  uncited: z.array(mention),
  literals: z.array(mention),
  set_aside: z.array(mention.extend({ reason: text })),
  blocks: z.array(blockResult),
  release: z.object({ released: z.boolean(), reasons: texts, expected: texts.optional() })
    .nullable(),
  held_by: z.array(z.object({ code: z.enum(HOLD_CODES), subject: text.optional(), text }))
    .optional()
    .describe("The release's reasons as data, in the same order"),
  history: z.array(z.object({
    table: text,
    mark: loadMark,
    digest: text.optional(),
    unkept: text.optional(),
    lost: text.optional(),
  })).optional(),
  frozen: z.object({ label: text.nullable(), differences: z.array(difference) }).optional(),
}).meta({ id: "SessionResult" }) satisfies z.ZodType<Core.SessionResult>;

export const runResult = z.object({
  version: z.literal(1),
  ok: z.boolean(),
  tables: z.array(tableResult),
  checks: z.array(checkResult),
  sessions: z.array(sessionResult),
  scope: z.object({ select: texts, exclude: texts, session: text, data: text, vars: row })
    .partial().optional().describe("The options that chose what it covered and read"),
  not_run: z.object({ tables: texts, checks: texts, sessions: texts }).optional(),
  moved: z.object({
    noticed_at: text,
    tables: z.array(z.object({ name: text, from: z.int(), to: z.int() })),
    claims: z.array(z.object({ session: text, id: text, text, verdict, from: value, to: value })),
  }).optional(),
  problems: z.array(problem).optional().describe("Why the run was refused"),
}).meta({ id: "RunResult" }) satisfies z.ZodType<Core.RunResult>;

export const runEvent = z.union([
  z.object({ type: z.enum(["waiting", "warning"]), message: text }),
  z.object({ type: z.literal("loading"), source: text, bytes: z.int(), seconds: z.number() }),
  z.object({ type: z.literal("table"), table: tableResult }),
  z.object({ type: z.literal("check"), check: checkResult }),
  z.object({ type: z.literal("step"), session: text, step: stepResult, seconds: z.number() }),
]).meta({ id: "RunEvent" }) satisfies z.ZodType<Core.RunEvent>;
