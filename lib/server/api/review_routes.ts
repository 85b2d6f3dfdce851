/** What awaits a reviewer, and their decisions. */

import { z } from "@hono/zod-openapi";
import {
  claimResult,
  mention,
  movedFigure,
  place,
  problem,
  statementResult,
  stepFields,
  unchecked,
  value,
} from "../../core/result.ts";
import { SIGNATURES } from "../../session/approvals.ts";
import { signerOf } from "../callers.ts";
import { reviewFolder } from "../context.ts";
import { answers, area, jsonBody } from "./route.ts";
import { answer } from "./tools_routes.ts";

const text = z.string();
const { step, kind, purpose, agent, depends_on, fingerprint } = stepFields.shape;

const newRecord = z.object({
  step,
  decision: text,
  edited_sql: text,
  reviewer: text,
  note: text,
  fingerprint,
  signed_with: z.enum(SIGNATURES).optional(),
  rendered_fingerprint: text.optional(),
});

const lastRecord = newRecord.extend({ decided_at: text, place })
  .nullable();

const preview = answer.omit({ rows: true }).extend({ params: z.record(text, value) })
  .meta({ id: "Preview" });

export const reviewItem = z.object({
  step,
  kind,
  purpose,
  agent,
  depends_on,
  place,
  fingerprint: fingerprint.describe("Of all that is shown: for a draft, with its figures"),
  pending: text.optional().describe("Why it needs a decision"),
  text: text.describe("The SQL, the check with its arguments, or the draft with its claims"),
  last: lastRecord.describe("The step's last record"),
  before: text.nullable().optional()
    .describe("The text last decided on, if it differs. Null where no copy was kept"),
  preview: preview.optional(),
  filled: z.object({
    text: text.describe("Markdown, as a release would publish it. A chart is given as its rows"),
    claims: z.array(
      claimResult.pick({ id: true, text: true, verdict: true, quoted: true }).extend({
        source: text,
        words: text.describe("What was and was not checked of the words around it"),
      }),
    ),
    statements: z.array(
      statementResult.pick({ text: true, line: true, verdict: true, message: true }),
    ),
    uncited: z.array(mention),
    figures: z.array(text).describe("Its live numbers, variables, tables and charts"),
    missing: z.array(text).describe("Those that cannot be filled in, and so not be signed"),
  }).optional().describe("For recommend: the draft as its readers will get it"),
  moved: z.array(movedFigure).optional().describe("The figures that are not as they were signed"),
  unchecked: unchecked.optional().describe(
    "For recommend: what no data backs, and the reviewer signs for",
  ),
}).meta({ id: "ReviewItem" });

const decision = z.strictObject({
  step,
  decision: z.enum(["approve", "edit", "reject"]),
  sql: text.optional().describe("For an edit: the SQL to run"),
  wording_only: z.boolean().optional().describe("Approve a draft's wording, and not its figures"),
  note: text.max(10_000).optional().describe("A rejection needs one"),
  reviewer: text.max(200).optional().describe("Who decides. Read only with the general token"),
  fingerprint: fingerprint.describe("The item's `fingerprint`, as it was read"),
  supersedes: lastRecord.describe("The item's `last`, as it was read"),
});

const params = z.object({ session: text.describe("A session's name, or notebook:NAME") });
const steps = z.array(reviewItem);
const queue = z.object({
  sessions: z.array(z.object({ name: text, steps, problems: z.array(problem) })),
});

export const review = area();

review.openapi({
  method: "get",
  path: "/api/review",
  operationId: "getQueue",
  summary: "The steps that need a decision, in every session and notebook",
  responses: answers("Each session that has such steps, or that cannot be read", queue),
}, async (c) => c.json(await c.var.worker.reviewQueue(), 200));

review.openapi({
  method: "get",
  path: "/api/sessions/{session}/steps",
  operationId: "getSteps",
  summary: "Every step of a session, decided or not",
  request: { params },
  responses: answers("In plan order", z.object({ steps })),
}, async (c) => {
  const folder = reviewFolder(c, c.req.valid("param").session);
  return c.json({ steps: await c.var.worker.reviewItems(folder) }, 200);
});

review.openapi({
  method: "post",
  path: "/api/sessions/{session}/preview",
  operationId: "previewEdit",
  summary: "What the gateway would say of a reviewer's own SQL, which is not run",
  request: { params, body: jsonBody(z.strictObject({ sql: text })) },
  responses: answers("The gateway's opinion", preview),
}, async (c) => {
  const folder = reviewFolder(c, c.req.valid("param").session);
  return c.json(await c.var.worker.previewEdit(folder, c.req.valid("json").sql), 200);
});

review.openapi({
  method: "post",
  path: "/api/sessions/{session}/decisions",
  operationId: "decide",
  summary: "Approve, edit or reject a step, unless it or its last record has changed",
  request: { params, body: jsonBody(decision) },
  responses: answers("What was added to approvals.csv", newRecord),
}, async (c) => {
  const folder = reviewFolder(c, c.req.valid("param").session);
  const body = c.req.valid("json");
  const signed = { ...body, ...signerOf(c, body.reviewer) };
  return c.json(await c.var.worker.recordDecision(folder, signed), 200);
});
