import assert from "node:assert/strict";
import { descendantsOf, ENDLESS, statOf, testOnLinux, until, untilRunaway } from "../processes.ts";
import { project } from "../support.ts";
import { decisionOn, shop } from "./shop.ts";
import { linesOf, serve } from "./support.ts";

const CLIENTS = 20;
const ROWS = 5_000;
const STEPS = ["S1", "S2", "S3", "S4", "S5", "S6"];

/** Row `i` has the amount `i` times the edition's number. */
function edition(number) {
  const rows = Array.from({ length: ROWS }, (_, i) => `${i + 1},${(i + 1) * number}\n`);
  return `id,amount\n${rows.join("")}`;
}

testOnLinux(
  "20 clients get whole answers through a runaway query, a rebuild and decisions @slow",
  async () => {
    using folder = project({
      // The runaway query never ends by itself, so whatever else ends has not waited for it.
      "tieout.config.ts": { gateway: { max_seconds: 3_600 } },
      "data/sales.csv": edition(1),
      "models/doubled.sql": "select id, amount * 2 as amount from sales",
      "sessions/many/plan.json": STEPS.map((step) => ({
        step,
        kind: "query",
        sql: `select '${step}'`,
      })),
    });
    await using server = await serve(folder);
    const { body: { steps } } = await server.get("/api/sessions/many/steps");
    const runaway = server.send("POST", "/api/query", { sql: ENDLESS });
    await untilRunaway(server);

    let [published, isOver, mostProcesses] = [1, false, 0];
    const seen = Array.from({ length: CLIENTS }, () => []);
    const clients = Promise.all(seen.map(async (editions, client) => {
      const last = ROWS - client;
      const sum = last * (last + 1) / 2;
      const sql = `select ${client}, (select sum(amount) from sales where id <= ${last}), ` +
        `(select sum(amount) from doubled where id <= ${last})`;
      while (!isOver) {
        const oldest = published;
        const { status, body } = await server.post("/api/query", { sql });
        assert.deepEqual([status, body.status], [200, "ok"], JSON.stringify(body));
        const number = body.rows[0][1] === sum ? oldest : 2;
        assert.deepEqual(body.rows, [[client, sum * number, 2 * sum * number]]);
        editions.push(number);
        mostProcesses = Math.max(mostProcesses, descendantsOf(server.pid).length);
      }
    }));
    const everyClientSees = (number) =>
      until(
        () => isOver || seen.every((editions) => editions.includes(number)),
        `edition ${number}`,
      );

    const changes = async () => {
      await everyClientSees(1);
      const run = linesOf(await server.send("POST", "/api/run"));
      assert.equal((await run.next()).value.event.type, "waiting");
      const decisions = Promise.all(
        steps.map((item) => server.post("/api/sessions/many/decisions", decisionOn(item))),
      );
      assert.equal((await server.get("/api/overview")).body.running, true);
      folder.write({ "next.txt": edition(2) });
      Deno.renameSync(folder.path("next.txt"), folder.path("data/sales.csv"));
      published = 2;
      const { result } = (await Array.fromAsync(run)).at(-1);
      assert.deepEqual(result.tables.map(({ status, rows }) => [status, rows]), [["pass", ROWS], [
        "pass",
        ROWS,
      ]]);
      assert.deepEqual((await decisions).map(({ status }) => status), STEPS.map(() => 200));
      await everyClientSees(2);
    };
    await Promise.all([clients, changes()].map((work) => work.finally(() => isOver = true)));

    const records = folder.read("sessions/many/approvals.csv").match(/^S\d(?=,approve,)/gm);
    assert.deepEqual(records.sort(), STEPS);
    assert.ok(mostProcesses < 12, `${mostProcesses} processes`);
    await server.stop();
    const cutShort = await runaway;
    assert.equal((await cutShort.json()).problems[0].code, "server-stopping");
  },
);

Deno.test("tieout check gets its turn while clients never stop querying @slow", async () => {
  using folder = shop();
  await using server = await serve(folder);
  const count = () => server.post("/api/query", { sql: "select count(*) from paid" });
  await count();
  let isOver = false;
  const clients = Array.from({ length: 4 }, async () => {
    while (!isOver) assert.deepEqual((await count()).body.rows, [[3]]);
  });
  const check = folder.tieout("check", "--select", "+paid").finally(() => isOver = true);
  const [{ code }] = await Promise.all([check, ...clients]);
  assert.equal(code, 0);
});

Deno.test("a read outlasts a source that is half written during two builds @slow", async () => {
  using folder = shop({ "turns.txt": "" });
  await using server = await serve(folder);
  const versions = ["north,1\nsou", "north,1\nsouth,2\nwe", "north,1\nsouth,2\nwest,3\n"];
  // The config is loaded as each build begins, and plays the writer.
  folder.write({
    "tieout.config.ts": `
      const [turns, sales] = ${
      JSON.stringify(["turns.txt", "data/sales.csv"].map((name) => folder.path(name)))
    };
      const rows = ${JSON.stringify(versions)}[Deno.statSync(turns).size];
      Deno.writeTextFileSync(turns, ".", { append: true });
      if (rows) Deno.writeTextFileSync(sales, "region,amount\\n" + rows);
      export default {};`,
  });
  const { body } = await server.post("/api/query", { sql: "select sum(amount) from paid" });
  assert.deepEqual([body.reason, body.rows], ["", [[6]]]);
});

Deno.test("a runaway query ends at the time limit @slow", async () => {
  using folder = shop({ "tieout.config.ts": { gateway: { max_seconds: 0.2 } } });
  await using server = await serve(folder);
  const { status, body } = await server.post("/api/query", { sql: ENDLESS });
  assert.deepEqual([status, body.status], [200, "timeout"]);
});

for (const [signal, exit] of [["SIGINT", 0], ["SIGTERM", 0], ["SIGKILL", 137]]) {
  testOnLinux(
    `${signal} stops the server and its children, whatever clients are doing @slow`,
    async () => {
      using folder = shop({ "tieout.config.ts": { gateway: { max_seconds: 3_600 } } });
      await using server = await serve(folder);
      const { hostname, port } = new URL(server.origin);
      using stalled = await Deno.connect({ hostname, port: Number(port) });
      const head = `POST /api/query?token=${server.token} HTTP/1.1\r\nHost: localhost\r\n` +
        "Content-Type: application/json\r\nContent-Length: 99\r\n\r\n{";
      await stalled.write(new TextEncoder().encode(head));
      const runaway = server.send("POST", "/api/query", { sql: ENDLESS })
        .then((response) => response.text()).catch(() => {});
      await untilRunaway(server);
      const children = descendantsOf(server.pid);

      const { code, stderr } = await server.stop(signal);
      assert.deepEqual([code, stderr], [
        exit,
        "Open the URL in a browser. Ctrl-C stops the server.\n",
      ]);
      await until(
        () => children.every((id) => [undefined, "Z"].includes(statOf(id)?.state)),
        "all have ended",
      );
      await runaway;
    },
  );
}
