import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { run } from "../../lib/workspace/run.ts";
import { problemsOf, project } from "../support.ts";

Deno.test("an output folder that is a file, or inside one, is refused in plain words", async () => {
  using folder = project({ "data/t.csv": "n\n1\n", "report.json": "mine" });
  const file = folder.path("report.json");
  for (const args of [["check", "--out", file], ["query", "select 1", "--out", `${file}/sub`]]) {
    const { code, stderr } = await folder.tieout(...args);
    const [heading, ...rest] = stderr.trimEnd().split("\n");
    assert.deepEqual(
      [code, heading, rest.length],
      [2, `error[not-a-folder]: The output needs a folder, and ${file} is a file`, 1],
    );
  }
  assert.equal(folder.read("report.json"), "mine");
});

Deno.test("--out removes none of the files that were there before tieout", async () => {
  const mine = ["docs/report.html", "docs/results.json", "docs/stored_failures/a.csv"];
  using folder = project({ "data/t.csv": "n\n1\n" });
  folder.write(Object.fromEntries(mine.map((name) => [name, "mine"])));
  const out = folder.path("docs");
  for (const command of [["check"], ["report"], ["report", "--format", "markdown"]]) {
    const { code, stderr } = await folder.tieout(...command, "--out", out);
    assert.equal(code, 2);
    assert.match(stderr, /out-folder-in-use.*report\.html and results\.json and stored_failures/);
  }
  assert.match((await problemsOf(run({ project: folder.dir, out })))[0], /^out-folder-in-use/);
  assert.deepEqual(mine.map(folder.read), ["mine", "mine", "mine"]);
  assert.deepEqual(readdirSync(out).sort(), ["report.html", "results.json", "stored_failures"]);
});

Deno.test("git ignores a new output folder, and none that holds the user's files", async () => {
  using folder = project({ "data/t.csv": "n\n1\n", "notes/a.md": "mine" });
  for (const name of ["trial", "notes"]) await run({ project: folder.dir, out: folder.path(name) });
  const git = (...args) => execFileSync("git", args, { cwd: folder.dir, encoding: "utf8" });
  git("init", "--quiet");
  const seen = git("ls-files", "--others", "--exclude-standard").split("\n");
  assert.deepEqual(seen.filter((name) => /^trial|\.md$/.test(name)), ["notes/a.md"]);
});

Deno.test("a draft outside any session's folder is not passed over", async () => {
  using folder = project({
    "data/t.csv": "n\n1\n",
    "sessions/draft.md": "We sold 5.",
    "sessions/README.md": "One folder a session.",
  });
  assert.deepEqual(await problemsOf(run({ project: folder.dir })), [
    "sessions/draft.md:1 misplaced-file: sessions/draft.md would not be read: each session has " +
    "a folder of its own (Move it to sessions/NAME/draft.md.)",
  ]);
});

Deno.test("a config or folder under almost the right name is not passed over", async () => {
  using folder = project({
    "data/t.csv": "n\n1\n",
    "tieout.config.js": "export default {};",
    "check/t.ts": { model: "t", columns: { n: ["unique"] } },
    "model/weights.txt": "not SQL",
    "Session/q3/draft.md": "We sold 5.",
  });
  const problems = await problemsOf(run({ project: folder.dir }));
  assert.deepEqual(problems.map((problem) => problem.split(" would")[0]), [
    "misnamed-file: tieout.config.js",
    "misnamed-file: check",
    "misnamed-file: Session",
  ]);
});

Deno.test("a broken link is not taken for a part that the project lacks", async () => {
  const dbt = { "dbt_project.yml": "name: shop", "seeds/t.csv": "n\n1\n" };
  const links = [
    ["tieout.config.ts"],
    ["dbt_project.yml"],
    ["checks"],
    ["checks/shared"],
    ["checks/t.ts"],
    ["sessions/q3"],
    ["tests", dbt],
    ["models/schema.yml", dbt],
  ];
  for (const [link, files = { "data/t.csv": "n\n1\n" }] of links) {
    using folder = project(files);
    Deno.mkdirSync(dirname(folder.path(link)), { recursive: true });
    Deno.symlinkSync(folder.path("gone"), folder.path(link));
    assert.deepEqual(await problemsOf(run({ project: folder.dir })), [
      `unreadable-file: Cannot read ${link}: it is a link to something that does not exist ` +
      "(Restore what it points to, or remove the link.)",
    ]);
  }
});

Deno.test("dbt's tests are not passed over in a project that is not dbt's", async () => {
  const described = "models:\n  - name: m\n    columns:\n      - name: n\n";
  using folder = project({ "models/m.sql": "select null as n", "models/schema.yml": described });
  assert.ok((await run({ project: folder.dir })).ok);

  folder.write({ "models/schema.yml": `${described}        data_tests: [not_null]\n` });
  const [problem, ...others] = await problemsOf(run({ project: folder.dir }));
  assert.match(problem, /^models\/schema\.yml:5 unread-checks: .* there is no dbt_project\.yml/);
  assert.deepEqual(others, []);
});

Deno.test("data files are sources, but not hidden or lock files", async () => {
  const names = ["a.csv", "B.TSV", "notes.md", "._a.csv", "~$a.csv"];
  using folder = project({
    ...Object.fromEntries(names.map((name) => [`data/${name}`, "n\n1\n"])),
    "data/c.jsonl": '{"n":1}',
    "data/d.ndjson": '{"n":1}',
  });
  const { tables } = await run({ project: folder.dir });
  assert.deepEqual(tables.map(({ name }) => name), ["B", "a", "c", "d"]);
});
