/** A name that every JavaScript object has is a name like any other. */

import assert from "node:assert/strict";
import { release } from "../../lib/release/release.ts";
import { writeReport } from "../../lib/release/report.ts";
import { verify } from "../../lib/release/verify.ts";
import { run } from "../../lib/workspace/run.ts";
import { problemsOf, project } from "../support.ts";
import { INHERITED } from "./support.ts";

const sessions = { auto_approve: ["query", "check", "recommend"] };

function named(name, { claim = {} } = {}) {
  return project({
    "tieout.config.ts": { sessions },
    [`data/${name}.csv`]: `k,${name}\n${name},4\nb,6\n`,
    "checks/all.ts": `export default { model: "${name}", columns: { ["${name}"]: ["unique"] } };`,
    [`sessions/${name}/plan.json`]: [
      {
        step: name,
        kind: "query",
        sql: `select * from ${name} where ${name} > {{ param('${name}') }}`,
      },
      { step: "R", kind: "recommend", depends_on: [name] },
    ],
    [`sessions/${name}/draft.md`]: `It was [4](#${name}).\n`,
    [`sessions/${name}/claims.json`]: [
      { id: name, text: "4", kind: "value", step: name, where: { k: name }, expr: name, ...claim },
    ],
  });
}

for (const name of INHERITED.slice(0, 2)) {
  Deno.test(`${name} can name a table, column, variable, session, step and claim`, async () => {
    using folder = named(name);
    const options = { project: folder.dir, vars: { [name]: "1" } };
    const { result } = await writeReport(options);
    assert.deepEqual([result.ok, result.checks[0].id], [true, `${name}.${name}.unique`]);
    await release(name, { ...options, label: "r1" });
    const codes = async () =>
      (await verify(name, { project: folder.dir })).differences.map(({ code }) => code);
    assert.deepEqual(await codes(), []);
    folder.write({ [`data/${name}.csv`]: `k,${name}\n${name},4\nb,7\n` });
    assert.deepEqual(await codes(), ["changed-data", "changed-result"]);
  });

  Deno.test(`${name} is no variable until one is declared`, async () => {
    using folder = named(name, { claim: { where: { k: { var: name } } } });
    const problems = await problemsOf(run({ project: folder.dir }));
    assert.equal(problems.filter((problem) => problem.includes(`"${name}"`)).length, 2, problems);
  });
}

Deno.test("a key named __proto__ is refused where it would be dropped", async () => {
  using folder = named("n", { claim: { where: { k: "n", ["__proto__"]: 5 } } });
  const problems = await problemsOf(run({ project: folder.dir, vars: { n: 1 } }));
  assert.match(problems.join(), /claims\.json:\d+ invalid-claim: .*"where\.__proto__"/);
});
