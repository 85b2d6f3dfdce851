/** The list of drafts, and the page on which one is edited, signed and released. */

import { Hono } from "hono";
import { z } from "zod";
import type { OpenDraft } from "../../drafts/open.ts";
import { sha256 } from "../../core/hash.ts";
import { edit } from "../api/drafts.ts";
import type { Env } from "../context.ts";
import { currentDraft, replayDraft } from "../drafts/evidence.ts";
import { Refusal } from "../refusal.ts";
import { sessionFolder } from "../sessions.ts";
import { Heading } from "./components/heading.tsx";
import { draftList } from "./draft/list.tsx";
import { panels } from "./draft/panels.tsx";
import { page } from "./shell.tsx";

const sent = edit.extend({ version: z.string(), cite: z.boolean().optional() });

export const drafts = new Hono<Env>();

drafts.get("/drafts", draftList);

drafts.get("/drafts/:name", async (c) => {
  const folder = sessionFolder(c.var.desk, c.req.param("name"));
  const open = await replayDraft(c.var.desk, folder);
  const { name, saved, replay } = open;
  const isFrozen = replay?.result.frozen !== undefined;
  const lead = isFrozen ? "Frozen: it stays as it was released." : saved.files.text;
  return page(
    c,
    { title: name, script: isFrozen ? undefined : "draft.ts", style: "draft.css" },
    <>
      <Heading title={name} lead={lead} />
      <div class={isFrozen ? undefined : "desk"}>
        {!isFrozen && <Editor open={open} folder={folder} />}
        <div class="verdicts">
          <div id="headline" class="unseen" role="status" />
          <div id="unjudged" role="alert" />
          <div id="unfinished" role="alert" />
          {await panels(c, { folder, open, typed: saved })}
        </div>
      </div>
    </>,
  );
});

drafts.post("/drafts/:name", async (c) => {
  const folder = sessionFolder(c.var.desk, c.req.param("name"));
  const { data: typed } = sent.safeParse(await c.req.json().catch(() => undefined));
  if (!typed) {
    const message = "This is not what the page sends";
    throw new Refusal(400, { code: "invalid-request", message, hint: "Load the page again." });
  }
  const open = await currentDraft(c.var.desk, folder);
  return c.html(await panels(c, { folder, open, typed }));
});

/** The script fills the fields, as HTML would not keep every character of them. */
function Editor({ open: { name, saved, replay }, folder }: { open: OpenDraft; folder: string }) {
  const elsewhere = [...new Set(replay?.fixed.map(({ place }) => place.file))];
  const start = { name, saved, key: sha256(folder) };
  return (
    <form id="editor" data-start={JSON.stringify(start)} autocomplete="off">
      <p class="actions">
        <button type="submit" class="button">Save</button>
        <button type="button" class="button" id="revert" hidden>Revert</button>
        <span id="state" class="muted" role="status" />
      </p>
      <div id="refusal" role="alert" />
      <div id="kept" />
      <div role="status">
        <p id="reloaded" class="notice caution" hidden>
          Someone else has changed this draft. This is their version.
        </p>
      </div>
      <label class="field">
        Text, in Markdown
        <textarea name="text" class="code" />
      </label>
      <details>
        <summary>Claims in {saved.files.claims.split("/").at(-1)}</summary>
        <textarea name="claims" class="code" aria-label="Claims, in JSON" spellcheck={false} />
      </details>
      {elsewhere.length > 0 && (
        <p class="muted">
          The claims in <code>{elsewhere.join(", ")}</code>{" "}
          are changed by hand. This page sees that when you come back to it.
        </p>
      )}
    </form>
  );
}
