import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { testWithChromium } from "../copilot/pages/support.ts";
import { isBusy, testPostgres, untilTrue } from "../engines/postgres/support.ts";
import { administer } from "../engines/trino/fixture.ts";
import { trinoTest } from "../engines/trino/support.ts";
import { descendantsOf, ENDLESS, testOnLinux, until, untilRunaway } from "../processes.ts";
import { assertLeavesNoProcess, start, untilBusy } from "./command.ts";
import { assertResultOf, configOf, ledger, LOADED } from "./ledger.ts";

/** It ends by the signal, which a shell shows as 130, and has nothing to say. */
async function assertInterrupted(command) {
  const { signal, stdout, stderr } = await command.ended;
  assert.deepEqual([signal, stdout, stderr.replace(`${LOADED}\n`, "")], ["SIGINT", "", ""]);
}

Deno.test("Ctrl-C stops an assert that never returns, and the next run is sound @slow", async () => {
  using folder = ledger("sqlite", {
    "checks/spin.ts": `export default { model: "sales", tests: [{
      name: "spin",
      sql: "select 1 as n",
      assert() { Deno.writeTextFileSync(new URL("../spinning", import.meta.url), ""); for (;;); },
    }] };`,
  });
  await using command = start(folder, ["check"]);
  await until(() => existsSync(folder.path("spinning")), "the assert runs");
  command.pressCtrlC();
  await assertInterrupted(command);
  assert.ok(!existsSync(folder.path(".tieout/results.json")));
  Deno.removeSync(folder.path("checks/spin.ts"));
  assertResultOf("green", await folder.check());
});

testPostgres("Ctrl-C ends a model's query in the server", async ({ folder, admin, owner }) => {
  folder.write({ "models/m.sql": ENDLESS });
  await using command = start(folder, ["check"]);
  await untilTrue(admin, isBusy(owner, "create table"));
  command.pressCtrlC();
  await assertInterrupted(command);
  await untilTrue(admin, `not ${isBusy(owner)}`);
});

trinoTest(
  "Ctrl-C cancels a model's query in the cluster",
  async ({ folder, settings }) => {
    folder.write({
      "models/t.sql": "select * from unnest(sequence(1, 9999)) as t (n)",
      "models/m.sql": "select sum(a.n * 1e0 * b.n * c.n) as n from t a, t b, t c",
    });
    const own = `from system.runtime.queries
      where user = '${settings.user}' and query like 'create table%sum(%'`;
    const reaches = (state) =>
      until(async () => (await administer(`select 1 ${own} and ${state}`)).length > 0, state);
    try {
      await using command = start(folder, ["check"]);
      await reaches("state = 'RUNNING'");
      await assertLeavesNoProcess(command, command.pressCtrlC);
      await reaches("error_code = 'USER_CANCELED'");
    } finally {
      for (const [id] of await administer(`select query_id ${own} and state = 'RUNNING'`)) {
        await administer(`call system.runtime.kill_query('${id}')`);
      }
    }
  },
);

testOnLinux("DuckDB's query process dies with a parent that is killed @slow", async () => {
  using folder = ledger("duckdb");
  await using command = start(folder, ["query", ENDLESS]);
  // The query runs on threads of DuckDB's own, which only the whole process's count includes.
  const ticksOf = (id) => Deno.readTextFileSync(`/proc/${id}/stat`).split(") ")[1].split(" ")[11];
  await until(() => descendantsOf(command.pid).some((id) => ticksOf(id) > 80), "the query runs");
  await assertLeavesNoProcess(command, command.kill);
});

testOnLinux(
  "an MCP server that is killed takes its worker and a runaway query along @slow",
  async () => {
    using folder = ledger("sqlite");
    await using command = start(folder, ["mcp"]);
    const clientInfo = { name: "test", version: "1" };
    const input = command.stdin.getWriter();
    for (
      const message of [
        {
          id: 1,
          method: "initialize",
          params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
        },
        { method: "notifications/initialized" },
        { id: 2, method: "tools/call", params: { name: "run_sql", arguments: { sql: ENDLESS } } },
      ]
    ) {
      await input.write(
        new TextEncoder().encode(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`),
      );
    }
    input.releaseLock();
    await untilRunaway(command);
    await assertLeavesNoProcess(command, command.kill);
  },
);

/** A model that starts a program of its own, as a wrapper script does, and never answers. */
const SILENT = {
  provider: "command",
  command: ["sh", "-c", "cat >/dev/null; sleep 600 & >asked; wait"],
};

testOnLinux("a model's command and its children end with a killed tieout @slow", async () => {
  using folder = ledger("sqlite");
  folder.write({ "tieout.config.ts": configOf("sqlite", { copilot: { model: SILENT } }) });
  await using command = start(folder, ["ask", "How many sales?"]);
  await until(() => existsSync(folder.path("asked")), "the model is asked");
  await assertLeavesNoProcess(command, command.kill);
});

testWithChromium("Chromium ends with a killed tieout, though its page is busy", async (browser) => {
  let isSpinning = false;
  await using site = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    isSpinning ||= url.endsWith(".js");
    const [type, body] = url.endsWith(".js")
      ? ["text/javascript", "for (;;);"]
      : ["text/html", '<script src="spin.js"></script>'];
    return new Response(body, { headers: { "Content-Type": type } });
  });
  using folder = ledger("sqlite");
  folder.write({ "tieout.config.ts": configOf("sqlite", { copilot: { model: SILENT, browser } }) });
  const pages = ["a", "b"].flatMap((
    page,
  ) => ["--page", `http://127.0.0.1:${site.addr.port}/${page}`]);
  await using command = start(folder, ["ask", "Which page sells more?", ...pages]);
  await until(() => isSpinning || command.hasSaid("error["), "the page asks for its script");
  await untilBusy(...descendantsOf(command.pid));
  await assertLeavesNoProcess(command, command.kill);
});
