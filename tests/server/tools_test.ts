import assert from "node:assert/strict";
import { ROOT } from "../support.ts";
import { assertDocumented } from "./openapi.ts";
import { codesOf, shop } from "./shop.ts";
import { serve } from "./support.ts";

Deno.test("the tools @slow", async (t) => {
  const gateway = { allow: ["sales"], max_rows: 2 };
  using folder = shop({
    "tieout.config.ts": `import hide from "./policy/hidden.ts";
      export default { gateway: { ...${JSON.stringify(gateway)}, hide } };`,
    "policy/hidden.ts": [],
  });
  await using server = await serve(folder);
  const query = async (sql) => (await server.post("/api/query", { sql })).body;
  const sql = "select region, amount from sales";

  await t.step("a query gets the gateway's answer", async () => {
    assert.deepEqual((await query("select max(email) from sales")).rows, [["c@example.com"]]);
    assert.equal((await query(sql)).status, "truncated");
    assert.equal((await query("select * from paid")).reason, "table paid is not allowed");
    assert.equal((await query("delete from sales")).status, "blocked");
  });

  await t.step("a newly hidden column is hidden from the next request", async () => {
    folder.write({ "policy/hidden.ts": ["sales.email"] });
    assert.equal(
      (await query("select email from sales")).reason,
      "column sales.email is not allowed",
    );
    const { body: { tables } } = await server.get("/api/schema");
    assert.deepEqual(tables.flatMap(({ columns }) => columns.map(({ name }) => name)), [
      "region",
      "amount",
    ]);
    const described = await server.post("/api/describe", { sql: "select email from sales" });
    assert.deepEqual(codesOf(described), [422, "query-blocked"]);
  });

  await t.step("a description covers every row, past max_rows", async () => {
    const { body: { columns, rows } } = await server.post("/api/describe", {
      sql: `${sql}; -- all`,
    });
    assert.deepEqual(
      rows.map((row) => Object.fromEntries(columns.map(({ name }, i) => [name, row[i]]))),
      [
        {
          column: "amount",
          count: 3,
          nulls: 0,
          distinct: 3,
          mean: 20,
          stddev: 10,
          q1: 15,
          median: 20,
          q3: 25,
        },
      ],
    );
    const described = async (columns) =>
      (await server.post("/api/describe", { sql: `select ${columns} from sales` })).body.rows
        .map(([name]) => name);
    assert.deepEqual(await described("upper(region) as place, amount * 2 as twice"), ["twice"]);
    assert.deepEqual(await described("region, upper(region) as place"), ["region", "place"]);
    const unknown = await server.post("/api/describe", { sql, columns: ["amont"] });
    assert.deepEqual(codesOf(unknown), [422, "cannot-describe"]);
  });

  await t.step("a chart is drawn from a whole result only", async () => {
    const chart = (sql) => server.post("/api/chart", { sql, intent: "comparison" });
    assert.deepEqual(codesOf(await chart(sql)), [422, "query-truncated"]);
    const { body } = await chart(`${sql} where amount > 10`);
    assert.match(body.description, /south: 20; west: 30/);
    assert.match(body.svg, /^<svg/);
  });

  await t.step("a wrong project is a 422, until it is put right", async () => {
    folder.write({ "policy/hidden.ts": ["email"] });
    assert.deepEqual(codesOf(await server.post("/api/query", { sql })), [422, "invalid-config"]);
    folder.write({ "policy/hidden.ts": "Deno.exit(0); export default [];" });
    assert.deepEqual(codesOf(await server.post("/api/query", { sql })), [422, "process-stopped"]);
    folder.write({ "policy/hidden.ts": [] });
    assert.deepEqual((await query("select count(*) from sales")).rows, [[3]]);
  });

  await t.step("an idle server leaves the output folder's lock free", async () => {
    using lock = await Deno.open(folder.path(".tieout/lock"), { write: true });
    await lock.lock(true);
    assert.equal((await server.get("/api/overview")).status, 200);
  });

  await t.step("the OpenAPI document and the manual have every route", async () => {
    const { createApp } = await import("../../lib/server/app.ts");
    const { routes } = createApp({ callers: [], host: "" });
    const served = new Set(
      routes.filter(({ path }) => path.startsWith("/api"))
        .map(({ method, path }) => `${method} ${path.replaceAll(/:(\w+)/g, "{$1}")}`),
    );
    const { body: document } = await server.get("/api/openapi.json");
    const documented = Object.entries(document.paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`)
    );
    assert.deepEqual(documented.toSorted(), [...served].sort());
    const manual = Deno.readTextFileSync(`${ROOT}/docs/api.md`);
    assert.deepEqual(documented.filter((route) => !manual.includes(`\`${route}\``)), []);

    const answer = await server.post("/api/query", { sql });
    const asked = { method: "POST", path: "/api/query", document };
    for (const change of [{ extra: 1 }, { status: "fine" }, { rows: undefined }]) {
      const changed = { ...answer, body: { ...answer.body, ...change } };
      assert.throws(() => assertDocumented(changed, asked), /differs from its schema/);
    }
  });
});
