/** What awaits a reviewer, and their decisions. */

import { z } from "@hono/zod-openapi";
import { problem } from "../../core/result.ts";
import { newRecord, preview, reviewItem } from "../../review/item.ts";
import { signerOf } from "../callers.ts";
import { reviewFolder } from "../context.ts";
import { answers, jsonBody, routeGroup } from "./route.ts";

const text = z.string();
const { step, fingerprint, last } = reviewItem.shape;

const decision = z.strictObject({
  step,
  decision: z.enum(["approve", "edit", "reject"]),
  sql: text.optional().describe("For an edit: the SQL to run"),
  wording_only: z.boolean().optional().describe("Approve a draft's wording, and not its figures"),
  note: text.max(10_000).optional().describe("A rejection needs one"),
  reviewer: text.max(200).optional().describe("Who decides. Read only with the general token"),
  fingerprint: fingerprint.describe("The item's `fingerprint`, as it was read"),
  supersedes: last.describe("The item's `last`, as it was read"),
});

const params = z.object({ session: text.describe("A session's name, or notebook:NAME") });
const steps = z.array(reviewItem);
const queue = z.object({
  sessions: z.array(z.object({ name: text, steps, problems: z.array(problem) })),
});

export const review = routeGroup();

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
