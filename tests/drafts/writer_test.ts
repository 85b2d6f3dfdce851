import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { isAwaited } from "../../lib/build/lock.ts";
import { cite } from "../../lib/drafts/cite.ts";
import { DraftWriter, readDraft } from "../../lib/drafts/files.ts";
import { saveDraft } from "../../lib/drafts/save.ts";
import { updateDrafts } from "../../lib/drafts/update.ts";
import { ProjectFiles } from "../../lib/project/files.ts";
import { note, TOTAL } from "./support.ts";

const [DRAFT, CLAIMS] = ["sessions/note/draft.md", "sessions/note/claims.json"];
const fromWindows = (...lines) => `\uFEFF${lines.join("\r\n")}\r\n`;
const draft = (total) => fromWindows(`Sales came to ${total}.`, "The amount for the west was 30.");
const claims = (text) => fromWindows("[", `  ${JSON.stringify({ ...TOTAL, text })}`, "]");

/** Each finds the stale 59 and the uncited 30. */
const WRITERS = {
  "--update": {
    write: ({ dir }) => updateDrafts({ project: dir }),
    check: (p) => assert.deepEqual([p.read(DRAFT), p.read(CLAIMS)], [draft(60), claims("60")]),
  },
  "cite --write": {
    write: ({ dir }) => cite("note", { project: dir, write: true }),
    check: (p) => assert.match(p.read(CLAIMS), /^\uFEFF\[\r\n.*"59".*,\r\n.*"30".*\r\n\]\r\n$/),
  },
  "Save": {
    write({ dir, path }) {
      const saved = readDraft(path("sessions/note"), new ProjectFiles(dir));
      const text = saved.text.replace("59", "60");
      return saveDraft(path("sessions/note"), { ...saved, text, project: dir });
    },
    check: (p) => assert.deepEqual([p.read(DRAFT), p.read(CLAIMS)], [draft(60), claims("59")]),
  },
};

/** Calls `meanwhile` once `write` waits for the lock, and then lets it go on. */
async function whileLocked(p, { write, meanwhile }) {
  let [writing, isOver] = [undefined, false];
  {
    using _other = await DraftWriter.open(p.path("sessions/note"), { out: p.path(".tieout") });
    writing = write(p).catch((error) => error).finally(() => isOver = true);
    while (!isOver && !await isAwaited(p.path(".tieout/drafts"))) await sleep(10);
    assert.deepEqual([isOver, p.read(DRAFT), p.read(CLAIMS)], [false, draft(59), claims("59")]);
    meanwhile?.();
  }
  return await writing;
}

for (const [name, { write, check }] of Object.entries(WRITERS)) {
  Deno.test(`${name} waits for the lock, and keeps the byte-order mark and line ends`, async () => {
    using p = note({ [DRAFT]: draft(59), [CLAIMS]: claims("59") });
    assert.equal(await whileLocked(p, { write }) instanceof Error, false);
    check(p);
  });

  Deno.test(`${name} does not write over an edit that was made meanwhile`, async () => {
    using p = note({ [DRAFT]: draft(59), [CLAIMS]: claims("59") });
    const meanwhile = () => p.write({ [DRAFT]: "We sold 59.\n" });
    const outcome = await whileLocked(p, { write, meanwhile });
    assert.ok(outcome.overtaken ?? outcome.problem.code === "changed-meanwhile");
    assert.deepEqual([p.read(DRAFT), p.read(CLAIMS)], ["We sold 59.\n", claims("59")]);
  });
}

Deno.test("a rewritten draft keeps its permissions", async () => {
  for (const mode of [0o600, 0o444, 0o664]) {
    using p = note({ [DRAFT]: draft(59), [CLAIMS]: claims("59") });
    Deno.chmodSync(p.path(DRAFT), mode);
    await WRITERS.Save.write(p);
    assert.deepEqual([p.read(DRAFT), Deno.statSync(p.path(DRAFT)).mode & 0o777], [draft(60), mode]);
  }
});
