import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { withoutClaim } from "../../lib/drafts/claim_list.ts";
import { readDraft } from "../../lib/drafts/files.ts";
import { saveDraft } from "../../lib/drafts/save.ts";
import { ProjectFiles } from "../../lib/project/files.ts";
import { run } from "../../lib/workspace/run.ts";
import { note, QUERY, TOTAL, UNBOUND } from "./support.ts";

const read = ({ dir, path }) => readDraft(path("sessions/note"), new ProjectFiles(dir));
const save = (p, edit) =>
  saveDraft(p.path("sessions/note"), { ...read(p), ...edit, project: p.dir });
const reasonsOf = async (p) => (await run({ project: p.dir })).sessions[0].release.reasons;

Deno.test("a file keeps its line ends and byte-order mark, and an unchanged one its bytes", async () => {
  for (const [mark, end] of [["", "\n"], ["\uFEFF", "\r\n"], ["", "\r"]]) {
    const claims = `[\r\n${JSON.stringify(TOTAL)}\n]`;
    using p = note({
      "sessions/note/draft.md": `${mark}Sales${end}came to 60.${end}`,
      "sessions/note/claims.json": claims,
    });
    assert.equal(read(p).text, "Sales\ncame to 60.\n");
    await save(p, { text: "Our\r\nsales\ncame to 60.\n" });
    assert.equal(p.read("sessions/note/draft.md"), `${mark}Our${end}sales${end}came to 60.${end}`);
    assert.equal(p.read("sessions/note/claims.json"), claims);
  }
});

Deno.test("draft.json is edited in place, with or without claims of its own", async () => {
  const files = { "sessions/note/draft.md": undefined, "sessions/note/claims.json": undefined };
  using p = note({ ...files, "sessions/note/draft.json": '{\r\n  "text":  "None."\r\n}\r\n' });
  await save(p, { text: 'A "fine"\n60.' });
  assert.equal(p.read("sessions/note/draft.json"), '{\r\n  "text":  "A \\"fine\\"\\n60."\r\n}\r\n');
  await save(p, { claims: JSON.stringify([{ ...TOTAL, text: "61" }]) });
  await save(p, { claims: read(p).claims.replace("61", "60") });
  const written = JSON.parse(p.read("sessions/note/draft.json"));
  assert.deepEqual(written, { text: 'A "fine"\n60.', claims: [TOTAL] });
  assert.deepEqual(Object.keys(files).filter((name) => existsSync(p.path(name))), []);
});

Deno.test("a change voids an approval that has no fingerprint, and no change does not", async () => {
  for (const edit of [{ text: "Profit came to 60.\n" }, { claims: JSON.stringify([TOTAL]) }]) {
    using p = note({ "sessions/note/approvals.csv": UNBOUND });
    await save(p, {});
    assert.deepEqual(await reasonsOf(p), []);
    await save(p, edit);
    assert.deepEqual(await reasonsOf(p), ["step S2 halted"]);
  }
});

Deno.test("a save that would leave the session unreadable writes nothing", async () => {
  using p = note({ "sessions/note/approvals.csv": UNBOUND });
  const before = read(p);
  for (
    const [edit, message] of [
      [{ text: " \n" }, /The draft is empty/],
      [{ text: "{{C9}}" }, /"C9", which is not a known claim/],
      [{ text: "Fine.", claims: "[" }, /as JSON/],
      [{ claims: JSON.stringify([{ ...TOTAL, step: "S9" }]) }, /not a step of the plan/],
    ]
  ) await assert.rejects(save(p, edit), message);
  assert.deepEqual([read(p), p.read("sessions/note/approvals.csv")], [before, UNBOUND]);
});

Deno.test("a first draft is saved where the plan ends in a recommend step", async () => {
  const none = { "sessions/note/draft.md": undefined, "sessions/note/claims.json": undefined };
  using ready = note(none);
  await save(ready, { text: "Hello.\n" });
  assert.equal(ready.read("sessions/note/draft.md"), "Hello.\n");
  using unready = note({ ...none, "sessions/note/plan.json": [QUERY] });
  await assert.rejects(save(unready, { text: "Hello.\n" }), /no recommend step/);
});

Deno.test("a frozen session is not saved", async () => {
  using p = note({ "checks/note.ts": { session: "note", frozen: true } });
  await assert.rejects(save(p, { text: "Other words.\n" }), /is frozen/);
  assert.equal(read(p).text, "Sales came to 60.\n");
});

Deno.test("removing a claim leaves the others as they were written", () => {
  const list = '[\n  {"id": "a"},\n  { "id":"b" },\n  {"id": "c"}\n]\n';
  assert.deepEqual(["a", "b", "c"].map((id) => withoutClaim(list, id)), [
    '[\n  { "id":"b" },\n  {"id": "c"}\n]\n',
    '[\n  {"id": "a"},\n  {"id": "c"}\n]\n',
    '[\n  {"id": "a"},\n  { "id":"b" }\n]\n',
  ]);
});
