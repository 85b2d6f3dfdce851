import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { listResources } from "../../lib/explore/list.ts";
import { run } from "../../lib/workspace/run.ts";
import { problemsOf, project } from "../support.ts";

/** raw → stg → orders → top, and zones → orders. */
const SHOP = {
  "tieout.config.ts": { sessions: { auto_approve: ["query", "recommend"] } },
  "data/raw.csv": "id\n1\n2\n",
  "data/zones.csv": "id\n1\n2\n",
  "models/staging/stg.sql": "{{ config(tags=['daily']) }} select * from raw",
  "models/marts/orders.sql": "{{ config(tags='daily') }} select id from stg join zones using (id)",
  "models/marts/top.sql": "select * from orders",
  "models/steps/total.sql": "select count(*) as n from orders",
  "checks/stg.ts": { model: "stg", columns: { id: [{ unique: { tags: ["slow"] } }] } },
  "checks/top.ts": {
    model: "top",
    columns: { id: [{ relationships: { to: "zones", field: "id", name: "known, by id" } }] },
  },
  "sessions/q3/draft.md": "There are 2 orders.\n",
  "sessions/q3/claims.json": [{ id: "C1", text: "2", kind: "value", step: "total", expr: "n" }],
};
const [UNIQUE, KNOWN] = ["stg.id.unique", "top.known, by id"];

Deno.test("selectors pick what they pick in dbt, and listing writes nothing", async () => {
  using p = project(SHOP);
  for (
    const [select, exclude, expected] of [
      ["orders", "", ["orders"]],
      ["ORDERS stg", "", ["stg", "orders", UNIQUE]],
      ["+orders", "", ["raw", "zones", "stg", "orders", UNIQUE, KNOWN]],
      ["1+top", "", ["orders", "top", KNOWN]],
      ["stg+", "", ["stg", "orders", "top", UNIQUE, KNOWN]],
      ["raw+1", "", ["raw", "stg", UNIQUE]],
      ["1+stg+1", "", ["raw", "stg", "orders", UNIQUE]],
      ["@zones", "", ["raw", "zones", "stg", "orders", "top", UNIQUE, KNOWN]],
      ["*o?", "", ["top", KNOWN]],
      ["marts", "", ["orders", "top", KNOWN]],
      ["staging.*", "", ["stg", UNIQUE]],
      ["tag:daily", "", ["stg", "orders", UNIQUE]],
      ["tag:slow", "", [UNIQUE]],
      ["tag:daily,path:models/marts", "", ["orders"]],
      ["./models/marts/", "", ["orders", "top", KNOWN]],
      ["path:checks/stg.ts", "", [UNIQUE]],
      [KNOWN, "", [KNOWN]],
      ["session:q3", "zones+", ["raw", "stg", UNIQUE, "q3"]],
      ["session:* top", "", ["top", KNOWN, "q3"]],
      ["+session:q3 top", "raw+", ["zones", "q3"]],
      ["", "tag:slow session:*", ["raw", "zones", "stg", "orders", "top", KNOWN]],
    ]
  ) {
    const options = { select: select ? [select] : [], exclude: exclude ? [exclude] : [] };
    const names = (await listResources({ project: p.dir, ...options })).map(({ name }) => name);
    assert.deepEqual(names, expected, `${select} less ${exclude}`);
  }
  assert.ok(!existsSync(p.path(".tieout")));
});

Deno.test("a selector that is malformed or picks nothing refuses the run", async () => {
  using p = project(SHOP);
  for (
    const [options, expected] of [
      [{ select: ["orders tag:dayly"] }, /"tag:dayly" matches no tag \(Did you mean "daily"/],
      [{ select: ["tags:daily"] }, /unknown method "tags" \(Did you mean "tag"/],
      [{ select: ["orders,stg"] }, /use a space: orders stg/],
      [{ select: ["path:models/mart"] }, /Did you mean "models\/marts"/],
      [{ exclude: ["ordrs"] }, /--exclude "ordrs" matches no/],
      [{ exclude: ["*"] }, /leaves nothing/],
      [{ select: ["top"], exclude: ["marts"] }, /leaves nothing/],
      [{ select: ["q3"], exclude: ["session:q3"] }, /leaves nothing/],
      ...["", "+", "top++", "top,", "tag:"].map((
        one,
      ) => [{ select: [one] }, /is not a valid selector/]),
    ]
  ) {
    assert.match((await problemsOf(run({ project: p.dir, ...options }))).join("\n"), expected);
  }
});

Deno.test("an excluded test holds the draft that rests on it, and no other does", async () => {
  using p = project(SHOP);
  assert.equal((await run({ project: p.dir })).ok, true);
  const held = await run({ project: p.dir, exclude: ["tag:slow"] });
  assert.deepEqual(held.sessions[0].release.reasons, ["test stg.id.unique did not run"]);
  assert.equal(held.ok, false);

  p.write({ "models/marts/top.sql": "select nothing from orders" });
  const withoutTop = () => run({ project: p.dir, exclude: ["top"] });
  // The test of `top` reads `zones` too, which the draft rests on.
  assert.deepEqual((await withoutTop()).sessions[0].release.reasons, [`test ${KNOWN} did not run`]);
  p.write({ "checks/top.ts": { model: "top", columns: { id: ["unique"] } } });
  const { ok, tables } = await withoutTop();
  assert.deepEqual([ok, tables.map(({ name }) => name)], [true, ["raw", "zones", "stg", "orders"]]);
  const unbuilt = await run({ project: p.dir, exclude: ["orders+"] });
  assert.equal(unbuilt.sessions[0].release.released, false);
});

Deno.test("ls prints columns or JSON, and takes several selectors after one flag", async () => {
  using p = project(SHOP);
  assert.deepEqual(await p.tieout("ls", "-s", "raw", "orders", "--select", "tag:slow"), {
    code: 0,
    stdout: "source  raw            data/raw.csv\n" +
      "model   orders         models/marts/orders.sql  tag:daily\n" +
      "check   stg.id.unique  checks/stg.ts            tag:slow\n",
    stderr: "",
  });
  assert.deepEqual(JSON.parse((await p.tieout("ls", "-s", "orders", "--format", "json")).stdout), [{
    kind: "model",
    name: "orders",
    file: "models/marts/orders.sql",
    tags: ["daily"],
    depends_on: ["stg", "zones"],
  }]);
});
