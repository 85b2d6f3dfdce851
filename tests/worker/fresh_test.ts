import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { inFreshProcess } from "../../lib/worker/fresh.ts";
import { Failure, ProjectError } from "../../lib/core/diagnostic.ts";
import { project, ROOT } from "../support.ts";

const lib = (file) => pathToFileURL(`${ROOT}/lib/${file}`).href;
const PROBLEM = { code: "wrong", message: "It is wrong", hint: "Mend it." };

function actions() {
  const p = project({
    "actions.ts": `
      import { Failure, ProjectError } from "${lib("core/diagnostic.ts")}";
      export default {
        echo(input, { onEvent }) {
          onEvent({ n: 1 });
          Deno.stdout.writeSync(new TextEncoder().encode("stray output with no line break"));
          onEvent({ n: 2 });
          return input;
        },
        refuse(problem) { throw new ProjectError([problem]); },
        fail(problem) { throw new Failure(problem); },
        exit: () => Deno.exit(0),
        async spin(lock, { onEvent }) {
          const hold = "Deno.openSync(Deno.args[0], { write: true, create: true }).lockSync(true);" +
            "console.log(); setInterval(() => {}, 1000);";
          const holder = new Deno.Command(Deno.execPath(), { args: ["eval", hold, lock], stdout: "piped" });
          await holder.spawn().stdout.getReader().read();
          onEvent("locked");
          while (true);
        },
      };`,
  });
  return { ...p, module: pathToFileURL(p.path("actions.ts")).href };
}

Deno.test("input, events and result cross whole, whatever else is printed", async () => {
  using table = actions();
  const events = [];
  const input = { text: "é\n\u2028".repeat(100_000) };
  const onEvent = (event) => events.push(event);
  assert.deepEqual(await inFreshProcess(table, { action: "echo", input, onEvent }), input);
  assert.deepEqual(events, [{ n: 1 }, { n: 2 }]);
});

Deno.test("errors come back as diagnostics, and an early exit is no success", async () => {
  using table = actions();
  const call = (action) => inFreshProcess(table, { action, input: PROBLEM });
  await assert.rejects(call("refuse"), new ProjectError([PROBLEM]));
  await assert.rejects(call("fail"), new Failure(PROBLEM));
  await assert.rejects(call("exit"), ({ problem }) => problem.code === "process-stopped");
});

Deno.test("a signal stops an action that never yields, and what it started", async () => {
  using table = actions();
  const stop = new AbortController();
  const call = { action: "spin", input: table.path("lock"), signal: stop.signal };
  const onEvent = () => stop.abort(new Error("enough"));
  await assert.rejects(inFreshProcess(table, { ...call, onEvent }), /enough/);
  using lock = Deno.openSync(table.path("lock"), { write: true });
  await lock.lock(true);
});

Deno.test("both end when the parent is killed", async () => {
  using table = actions();
  table.write({
    "parent.ts": `
      import { inFreshProcess } from "${lib("worker/fresh.ts")}";
      const onEvent = () => Deno.kill(Deno.pid, "SIGKILL");
      await inFreshProcess({ module: Deno.args[0] }, { action: "spin", input: Deno.args[1], onEvent });`,
  });
  const args = ["run", "-A", table.path("parent.ts"), table.module, table.path("lock")];
  const { signal } = await new Deno.Command(Deno.execPath(), { args }).spawn().status;
  assert.equal(signal, "SIGKILL");
  // The system frees the lock only when its holder has ended.
  using lock = Deno.openSync(table.path("lock"), { write: true });
  await lock.lock(true);
});
