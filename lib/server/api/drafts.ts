/** Reading, judging and saving a session's draft. */

import { z } from "@hono/zod-openapi";
import { withPlainLineEnds } from "../../drafts/files.ts";
import type { OpenDraft } from "../../drafts/open.ts";
import { digestOf } from "../../release/list.ts";
import { currentDraft, DRAFT_ACTIONS, replayDraft } from "../drafts/evidence.ts";
import { inWorker } from "../drafts/judging.ts";
import { sessionFolder } from "../sessions.ts";
import { sessionResult } from "./results.ts";
import { answers, area, jsonBody, place, problem, sessionParams } from "./route.ts";

const text = z.string();
const version = text.describe("Of the text and the claims, as the files hold them");
const problems = z.array(problem);
const result = z.union([sessionResult, z.null()]).describe("Null if there are problems");
const checked_at = text.describe("When the session's steps were run");

export const edit = z.strictObject({
  text: text.describe("Markdown"),
  claims: text.describe("The text of a JSON list, as in claims.json"),
});

const savedDraft = z.object({
  ...edit.shape,
  version,
  files: z.object({ text, claims: text }).describe("Where each is saved"),
});

const draft = savedDraft.extend({
  checked_at,
  result,
  digest: text.nullable().describe("Of the result. A release is bound to it"),
  problems,
}).meta({ id: "Draft" });

const splice = z.object({ start: z.int(), end: z.int(), insert: text })
  .meta({ id: "Splice", description: "Offsets count UTF-16 units, with \\n line ends." });

const fix = z.object({
  kind: z.enum(["correct", "rebind", "remove", "cite", "assume", "slip"]),
  reason: z.int().describe("An index of the release's reasons"),
  summary: text,
  text: splice.optional(),
  claims: splice.optional(),
  by_hand: z.object({ place, change: text }).optional()
    .describe("What a person has to change in a checks file"),
}).meta({ id: "Fix" });

const verdicts = z.object({
  version,
  checked_at,
  is_saved: z.boolean().describe("If not, that is one of the reasons that hold it"),
  result,
  fixes: z.array(fix),
  problems,
}).meta({ id: "Verdicts" });

const conflict = z.object({
  problems,
  saved: savedDraft,
  diff: text.describe("A unified diff from what is saved to what was sent"),
});

function shown({ saved, checked_at, replay, problems }: OpenDraft) {
  const result = replay?.result ?? null;
  const digest = result?.draft ? digestOf(result) : null;
  return { ...saved, checked_at, result, digest, problems: [...problems] };
}

export const drafts = area();

drafts.openapi({
  method: "get",
  path: "/api/sessions/{session}/draft",
  operationId: "getDraft",
  summary: "Replay a session, and give its draft to edit",
  request: { params: sessionParams },
  responses: answers("The saved draft and its result", draft),
}, async (c) => {
  const folder = sessionFolder(c.var.desk, c.req.valid("param").session);
  return c.json(shown(await replayDraft(c.var.desk, folder)), 200);
});

drafts.openapi({
  method: "post",
  path: "/api/sessions/{session}/verdicts",
  operationId: "judgeDraft",
  summary: "Judge a text against the rows of the last replay, and save nothing",
  request: {
    params: sessionParams,
    body: jsonBody(edit.extend({
      cite: z.boolean().optional().describe("Also offer fixes for the uncited numbers"),
    })),
  },
  responses: answers("The verdicts, and the fixes on offer", verdicts),
}, async (c) => {
  const folder = sessionFolder(c.var.desk, c.req.valid("param").session);
  const open = await currentDraft(c.var.desk, folder);
  const { problems, ...judged } = await inWorker("judgeEdit", open, c.req.valid("json"));
  const { saved: { version }, checked_at } = open;
  return c.json({ version, checked_at, ...judged, problems: [...problems] }, 200);
});

drafts.openapi({
  method: "put",
  path: "/api/sessions/{session}/draft",
  operationId: "saveDraft",
  summary: "Save a draft, unless its files have changed, and replay the session",
  request: {
    params: sessionParams,
    body: jsonBody(edit.extend({ version: text.describe("The `version` that was edited") })),
  },
  responses: {
    ...answers("The saved draft and its result", draft),
    409: {
      description: "Someone else has changed it",
      content: { "application/json": { schema: conflict } },
    },
  },
}, async (c) => {
  const { desk } = c.var;
  const folder = sessionFolder(desk, c.req.valid("param").session);
  const body = c.req.valid("json");
  const saving = await desk.act(DRAFT_ACTIONS, "save", { folder, ...body });
  const open = saving.overtaken ? undefined : await replayDraft(desk, folder);
  if (open?.saved.version === saving.saved.version) return c.json(shown(open), 200);
  const { saved } = open ?? saving;
  const problems = [{
    code: "changed-meanwhile",
    message: "Your version is not the saved one: someone else has changed the draft meanwhile",
    hint: "Take in what they changed, and then save over their version.",
  }];
  const diff = await inWorker("overwritten", saved, withPlainLineEnds(body));
  return c.json({ problems, saved, diff }, 409);
});
