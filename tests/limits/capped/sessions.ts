import assert from "node:assert/strict";
import { declaredInYaml } from "../../../lib/project/yaml_file.ts";
import { renderHtml } from "../../../lib/report/html/page.tsx";
import { run } from "../../../lib/workspace/run.ts";
import { project } from "../../support.ts";
import { assertRefusal, times } from "../refusal.ts";

const nest = (open, close, depth) => `${open.repeat(depth)}5${close.repeat(depth)}`;
const claim = (id, more) => ({
  id: `C${id}`,
  text: "5",
  kind: "value",
  step: "S",
  expr: "n",
  ...more,
});
const query = (step, more) => ({ step, kind: "query", sql: "select 5 as n", ...more });
const draft = (text) => ({ "sessions/s/draft.md": text });
const claims = (list) => ({ "sessions/s/claims.json": list });
const plan = (steps) => ({ "sessions/s/plan.json": steps });
const END = { step: "end", kind: "recommend" };

async function check(files, config) {
  using folder = project({
    "tieout.config.ts": { sessions: { auto_approve: ["query", "recommend"] }, ...config },
    "data/t.csv": "n\n5\n",
    ...plan([query("S"), END]),
    ...draft("It is 5."),
    ...claims([claim(0)]),
    ...files,
  });
  return await run({ project: folder.dir });
}

const MARKDOWN = "32";
const MARKS = ["[\\d,]+ marks", "2,000"];

const REFUSED = {
  "a draft": [draft("a".repeat(1_000_001)), "1,000,001 characters", "1,000,000"],
  "a draft in JSON": [
    { "sessions/t/draft.json": { text: "a".repeat(1_000_001) } },
    "1,000,001 characters",
    "1,000,000",
  ],
  "a draft's lines": [draft("a\n=\n".repeat(5001)), "10,002 lines", "10,000"],
  "a paragraph": [draft(`[${"a ".repeat(1e4)}b`), "20,002 characters", "20,000"],
  "a run of stars": [draft(`a ${nest("*", "*", 5000)}`), ...MARKS],
  "a run of brackets": [draft(nest("[", "]", 5000)), ...MARKS],
  "quotes": [draft(nest(">", "", 900_000)), "900,000 levels", MARKDOWN],
  "lists on a line": [draft(nest("- ", "", 400_000)), "400,000 levels", MARKDOWN],
  "indented lists": [
    draft(times(40, (i) => `${"  ".repeat(i)}- a`).join("\n")),
    "33 levels",
    MARKDOWN,
  ],
  "emphasis": [draft(nest("*a ", " a*", 500)), "500 levels", MARKDOWN],
  "a block's YAML": [
    draft(`\`\`\`chart\n${nest("{a: ", "}", 3000)}\n\`\`\``),
    "at least 101",
    "100",
  ],
  "claims": [claims(times(20_001, () => 0)), "20,001 claims", "20,000"],
  "a claim's brackets": [claims([claim(0, { expr: nest("(", ")", 900) })]), "at least 33", "32"],
  "a claim's expression": [claims([claim(0, { expr: "n+".repeat(1e5) })]), "200,000", "2,000"],
  "a plan's steps": [plan(times(10_001, () => 0)), "10,001 steps", "10,000"],
  "a plan's bytes": [plan(" ".repeat(20_000_001)), "20,000,001 bytes", "20,000,000"],
  "deep JSON": [plan(nest("[", "]", 1e6)), "at least 101 levels", "100"],
  "deep JSON that never closes": [claims('{"a":'.repeat(1e6)), "at least 101 levels", "100"],
  "approvals": [{ "sessions/s/approvals.csv": "a\n".repeat(200_001) }, "200,001 lines", "200,000"],
};

for (const [name, [files, ...size]] of Object.entries(REFUSED)) {
  Deno.test(`a session is refused for ${name}`, async () => {
    const error = await check(files).then(() => assert.fail("it ran"), (error) => error);
    assertRefusal(error.problems?.[0] ?? error, size);
    assert.match(error.problems[0].place.file, /^sessions/);
  });
}

Deno.test("a draft that is too long once filled in is refused", async () => {
  const files = draft("5\n\n{{ var('a') }}\n\n".repeat(1000));
  const error = await check(files, { vars: { a: "a".repeat(900_000) } }).catch((error) => error);
  assertRefusal(error.problem, ["at least", "1,000,000"]);
});

Deno.test("a step's long query is blocked, and its draft is held", async () => {
  const { sessions: [{ steps, release }] } = await check(
    plan([query("S", { sql: "select 5 as n".padEnd(1_000_001) }), END]),
  );
  assertRefusal(steps[0], ["1,000,001", "1,000,000"]);
  assert.deepEqual([steps[0].status, release.released], ["blocked", false]);
});

Deno.test("a step fails if the run has no room left for its rows", async () => {
  // Each row is saved with the names of its columns.
  const sql = `select n as ${"a".repeat(110_000)} from many`;
  const { sessions } = await check({
    "data/many.csv": `n\n${"5\n".repeat(1000)}`,
    "sessions/t/plan.json": [query("S", { sql })],
    "sessions/u/plan.json": [query("S", { sql })],
  });
  assert.deepEqual(sessions.map(({ steps }) => steps[0].status), ["done", "done", "failed"]);
  assertRefusal(sessions[2].steps[0], ["at least", "200,000,000"]);
});

Deno.test("a config is refused for its depth, written or computed", async () => {
  for (const a of [nest("[", "]", 20_000), "(a => (a.push(a), a))([])"]) {
    const files = { "tieout.config.ts": `export default { vars: { a: ${a} } };` };
    const { problems } = await check(files).catch((error) => error);
    assertRefusal(problems[0], ["at least 101 levels", "100"]);
  }
});

Deno.test("YAML is refused for its depth, written or through an alias", () => {
  for (const text of [nest("[", "]", 1e5), nest("- ", "", 1e5), "&a [*a]"]) {
    assert.throws(() => declaredInYaml({ file: "a.yml", text }), ({ problem }) => {
      assertRefusal(problem, ["at least 101 levels", "100"]);
      return true;
    });
  }
  const read = (text) => declaredInYaml({ file: "a.yml", text }).value;
  assert.deepEqual(read(nest("[", "]", 100)).flat(Infinity), [5]);
  assert.throws(() => read("a: 1\nb: 2\na: 3\n"), /a\.yml:3:1: .*keys must be unique/);
});

Deno.test("a draft at the limits of nesting is released, and can be shown", async () => {
  const texts = [nest(">", "", 32), nest("- ", "", 32), nest("*a ", " a*", 32), "5, ".repeat(2000)];
  const result = await check({
    ...draft(texts.join("\n\n")),
    ...claims(
      times(2003, (id) => claim(id, id === 0 && { expr: nest("(", ")", 32).replace(5, "n") })),
    ),
  });
  assert.deepEqual(result.sessions[0].release.reasons, []);
  assert.match(await renderHtml(result), /<blockquote>/);
});

Deno.test("no number is too long or too large to be found uncited", async () => {
  const numbers = [
    "9".repeat(19_000),
    "1e999999999",
    `0.${"0".repeat(19_000)}1`,
    "1,".repeat(9000) + 1,
  ];
  const text = ["5", ...numbers, `a${" ".repeat(19_000)}b`, "one hundred and ".repeat(1000)];
  const { sessions: [{ uncited }] } = await check(draft(text.join("\n\n")));
  assert.deepEqual(uncited.slice(0, 4).map(({ text }) => text), numbers);
  assert.equal(uncited[4].line, 13);
});

Deno.test("a claim on a number too long or too large is a mismatch", async () => {
  const numbers = ["9".repeat(5000), "1e999999999", "5e999", "5e-999"];
  const { sessions: [session] } = await check({
    ...draft(numbers.join("\n\n")),
    ...claims(numbers.map((text, id) => claim(id, { text, expr: `n${"*1e99".repeat(399)}` }))),
  });
  assert.deepEqual(session.claims.map(({ verdict }) => verdict), numbers.map(() => "mismatch"));
});
