import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { cite } from "../../lib/drafts/cite.ts";
import { run } from "../../lib/workspace/run.ts";
import { problemsOf, project, ROOT, shared, testWithShared } from "../support.ts";

const CLAIMS = "sessions/note/claims.json";
const DRAFT = "August had 400 orders and September had 300.\n";

const shop = (files = {}) =>
  project({
    "tieout.config.ts": { sessions: { auto_approve: ["saved_query", "recommend"] } },
    "data/orders.csv": "month,orders\n2026-08,400\n2026-09,300\n",
    "models/steps/months.sql": "select * from orders",
    "sessions/note/draft.md": DRAFT,
    ...files,
  });

const claim = (id, text, month) =>
  `{ "id": "${id}", "text": "${text}", "kind": "value", "step": "months", ` +
  `"where": { "month": "${month}" }, "expr": "orders" }`;

Deno.test("cite prints claims, slips and numbers with no source, and writes nothing", async () => {
  using dir = shop({
    "sessions/note/draft.md": "August had 400 orders.\nOrders then fell 33.3%.\n",
  });
  const { code, stdout } = await dir.tieout("cite", "note");
  assert.deepEqual([code, ...stdout.split("\n")], [
    0,
    "400  1 source fits  sessions/note/draft.md:1:12",
    "  1 | August had 400 orders.",
    "    |            ^^^",
    `  ${claim("C1", "400", "2026-08")}`,
    "",
    "33.3%  no source fits  sessions/note/draft.md:2:18",
    "  2 | Orders then fell 33.3%.",
    "    |                  ^^^^^",
    "  slip: 33.3% is the change in orders of months backwards in time, from 300 (2026-09) to 400 (2026-08); forwards it is -25%",
    "",
    "Searched months.",
    "2 uncited numbers: 1 with a claim to keep, 1 without.",
    "With no source, correct the number, declare an assumption, or add a query for it:",
    "to plan.json if the session has one, or else as a file in models/steps/.",
    "Copy the claims that you agree with, or save the first of each with --write.",
    "Each is a guess: a number can fit by chance. Read it against its sentence.",
    "",
  ]);
  assert.equal(existsSync(dir.path(CLAIMS)), false);
});

Deno.test("a draft is held until its proposals are saved, and a second save adds none", async () => {
  using dir = shop();
  const reasons = async () => (await run({ project: dir.dir })).sessions[0].release.reasons;
  assert.deepEqual(await reasons(), ["uncited number 400", "uncited number 300"]);
  const { stdout } = await dir.tieout("cite", "note", "--write", "--format", "json");
  const { suggestions, written } = JSON.parse(stdout);
  assert.deepEqual(suggestions.map(({ text, line }) => [text, line]), [["400", 1], ["300", 1]]);
  assert.deepEqual(written, { file: CLAIMS, ids: ["C1", "C2"] });
  assert.deepEqual(await reasons(), []);
  assert.deepEqual((await cite("note", { project: dir.dir, write: true })).suggestions, []);
  assert.equal(
    dir.read(CLAIMS),
    `[\n  ${claim("C1", "400", "2026-08")},\n  ${claim("C2", "300", "2026-09")}\n]\n`,
  );
});

Deno.test("--write leaves what claims.json held as it was written", async () => {
  const own = '\uFEFF[\r\n\t{"id":"C1",\r\n\t"text":"400","kind":"assumption"}';
  using dir = shop({ [CLAIMS]: `${own}\r\n]\r\n` });
  await cite("note", { project: dir.dir, write: true });
  assert.equal(dir.read(CLAIMS), `${own},\r\n  ${claim("C2", "300", "2026-09")}\r\n]\r\n`);
});

Deno.test("a broken claims.json is refused, and left alone", async () => {
  using dir = shop({ [CLAIMS]: "[{]" });
  const [problem] = await problemsOf(cite("note", { project: dir.dir, write: true }));
  assert.match(problem, /claims.json:1 invalid-json/);
  assert.equal(dir.read(CLAIMS), "[{]");
});

Deno.test("a query that nobody approved is not searched", async () => {
  using dir = shop({ "tieout.config.ts": {} });
  const { searched, suggestions } = await cite("note", { project: dir.dir, write: true });
  assert.deepEqual([searched, suggestions.flatMap(({ candidates }) => candidates)], [[], []]);
  assert.equal(existsSync(dir.path(CLAIMS)), false);
});

Deno.test("an unknown session is exit 2, in JSON too", async () => {
  using dir = shop();
  const { code, stdout } = await dir.tieout("cite", "nots", "--format", "json");
  assert.deepEqual([code, JSON.parse(stdout).problems[0].hint], [2, 'Did you mean "note"?']);
});

const WRONG_BASE = { "bramblequay": "49.7%", "bramblequay-second-city": "39.6%" };

for (const [city, wrong] of Object.entries(WRONG_BASE)) {
  testWithShared(
    city,
    `${city}: cite finds the 11 published sources, and none for ${wrong}`,
    async () => {
      const published = (name) => Deno.readTextFileSync(shared(city, "session", name));
      const { text, claims } = JSON.parse(published("draft.json"));
      using copy = project({
        "plan.json": published("plan.json"),
        "approvals.csv": published("approvals.csv"),
        "draft.md": text,
      });
      const options = { project: ROOT, data: shared(city, "data"), out: copy.path("out") };
      const { suggestions } = await cite(copy.dir, options);
      const found = (text) => suggestions.find((one) => one.text === text);

      // C3 has the wrong base, and C13 cites a rejected step.
      const sound = claims.filter(({ id }) => id !== "C3" && id !== "C13");
      assert.equal(sound.length, 11);
      assert.deepEqual(sound.map(({ id, text }) => ({ ...found(text).candidates[0], id })), sound);
      assert.deepEqual([found(wrong).candidates, found("15%").candidates], [[], []]);
      assert.match(found(wrong).slips[0], /backwards in time/);
    },
  );
}
