/** Making a release, and reading its files. */

import { extname } from "node:path";
import { z } from "@hono/zod-openapi";
import { listReleases, releasedFile } from "../../release/list.ts";
import { DRAFT_ACTIONS, forgetDraft } from "../drafts/evidence.ts";
import { Refusal } from "../refusal.ts";
import { sessionFolder } from "../sessions.ts";
import { answers, area, jsonBody, sessionParams } from "./route.ts";

const text = z.string();
const texts = z.array(text);

const listed = z.object({
  label: text,
  released_at: text.nullable().describe("Null, with no files, if its receipt is damaged"),
  files: texts,
});

const wanted = z.strictObject({
  digest: text.describe("The draft's `digest`, as it was read"),
  label: text.optional().describe("By default, today's date in UTC"),
});

const outcome = z.union([
  z.object({ released: z.literal(true), session: text, label: text, folder: text, files: texts }),
  z.object({ released: z.literal(false), session: text, reasons: texts, hint: text.optional() }),
]);

const PLAIN = "text/plain; charset=utf-8";
const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
};

/** A report brings its own style and images. It gets no script, no request and not our origin. */
const INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; " +
  "frame-ancestors 'none'";

export const releases = area();

releases.openapi({
  method: "get",
  path: "/api/sessions/{session}/releases",
  operationId: "getReleases",
  summary: "A session's releases",
  request: { params: sessionParams },
  responses: answers("Newest first", z.object({ releases: z.array(listed) })),
}, (c) => {
  const folder = sessionFolder(c.var.desk, c.req.valid("param").session);
  return c.json(
    { releases: listReleases(folder).map(({ digest: _, ...release }) => release) },
    200,
  );
});

releases.openapi({
  method: "post",
  path: "/api/sessions/{session}/releases",
  operationId: "release",
  summary: "Replay a session and release its draft, unless it is held or has changed",
  request: { params: sessionParams, body: jsonBody(wanted) },
  responses: answers("The release, or the reasons that hold the draft", outcome),
}, async (c) => {
  const folder = sessionFolder(c.var.desk, c.req.valid("param").session);
  forgetDraft(c.var.desk, folder);
  const args = { folder, ...c.req.valid("json") };
  return c.json(await c.var.desk.work(DRAFT_ACTIONS, "release", { args }), 200);
});

releases.openapi({
  method: "get",
  path: "/api/sessions/{session}/releases/{label}/{file}",
  operationId: "getReleasedFile",
  summary: "One file of a release, if it is still as its receipt has it",
  request: { params: sessionParams.extend({ label: text, file: text }) },
  responses: {
    ...answers("", z.never()),
    200: { description: "The file", content: { "*/*": { schema: {} } } },
  },
}, (c) => {
  const { session, label, file } = c.req.valid("param");
  const content = releasedFile(sessionFolder(c.var.desk, session), { label, file });
  if (!content) {
    throw new Refusal(404, {
      code: "unknown-file",
      message: `The session "${session}" has no release ${label} with a file "${file}"`,
      hint: "GET /api/sessions/{session}/releases lists them.",
    });
  }
  c.set("policy", INERT);
  return c.body(content, 200, { "Content-Type": TYPES[extname(file)] ?? PLAIN });
});
