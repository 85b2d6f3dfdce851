import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { Failure, ProjectError } from "../../lib/core/diagnostic.ts";
import { WorkerPool } from "../../lib/worker/worker_pool.ts";
import { project, ROOT } from "../support.ts";

const lib = (file) => pathToFileURL(`${ROOT}/lib/${file}`).href;
const PROBLEM = { code: "wrong", message: "It is wrong", hint: "Fix it." };

/** A pool whose workers serve these methods in place of the project's. */
function testPool() {
  const p = project({
    "main.ts": `
      import { Failure, ProjectError } from "${lib("core/diagnostic.ts")}";
      import { OutdatedWorker, serveCalls } from "${lib("worker/calls.ts")}";
      serveCalls(() => ({
        echo(input, absent, onEvent) {
          onEvent({ n: 1 });
          Deno.stdout.writeSync(new TextEncoder().encode("stray output with no line break"));
          onEvent({ n: 2 });
          return [input, absent === undefined];
        },
        pid: () => Deno.pid,
        pidUnless(old) { if (old === Deno.pid) throw new OutdatedWorker(); return Deno.pid; },
        alwaysOutdated() { throw new OutdatedWorker(); },
        async pidOnceThereIs(file, onEvent) {
          onEvent("waiting");
          while (!await Deno.stat(file).catch(() => false)) await new Promise((go) => setTimeout(go, 20));
          return Deno.pid;
        },
        refuse(problem) { throw new ProjectError([problem]); },
        fail(problem) { throw new Failure(problem); },
        exit: () => Deno.exit(0),
        strayRejection: () => new Promise(() => void Promise.reject(new TypeError("a secret"))),
        async spin(lock, onEvent) {
          const hold = "Deno.openSync(Deno.args[0], { write: true, create: true }).lockSync(true);" +
            "console.log(); setInterval(() => {}, 1000);";
          const holder = new Deno.Command(Deno.execPath(), { args: ["eval", hold, lock], stdout: "piped" });
          await holder.spawn().stdout.getReader().read();
          onEvent("locked");
          while (true);
        },
      }));`,
  });
  const module = pathToFileURL(p.path("main.ts"));
  const pool = new WorkerPool({}, module);
  return {
    p,
    module,
    pool,
    worker: pool.shared(),
    async [Symbol.asyncDispose]() {
      await pool.close();
      p[Symbol.dispose]();
    },
  };
}

/** The system frees a lock only when its holder has ended. */
async function untilFreed(path) {
  using lock = Deno.openSync(path, { write: true });
  await lock.lock(true);
}

Deno.test("input, events and result cross whole, whatever else is printed", async () => {
  await using t = testPool();
  const events = [];
  const input = { text: "é\n\u2028".repeat(100_000) };
  const result = await t.worker.echo(input, undefined, (event) => events.push(event));
  assert.deepEqual(result, [input, true]);
  assert.deepEqual(events, [{ n: 1 }, { n: 2 }]);
});

Deno.test("errors come back as diagnostics, and an early exit is no success", async () => {
  await using t = testPool();
  await assert.rejects(t.worker.refuse(PROBLEM), new ProjectError([PROBLEM]));
  await assert.rejects(t.worker.fail(PROBLEM), new Failure(PROBLEM));
  await assert.rejects(t.worker.exit(), ({ problem }) => problem.code === "process-stopped");
  await assert.rejects(t.worker.strayRejection(), {
    message: /^A promise that nothing waited for was rejected with TypeError \(/,
  });
});

Deno.test("one process takes every call, until it says that it is outdated", async () => {
  await using t = testPool();
  const first = await t.worker.pid();
  assert.deepEqual([await t.pool.exclusive().pid(), await t.worker.pid()], [first, first]);

  const waiting = Promise.withResolvers();
  const underWay = t.worker.pidOnceThereIs(t.p.path("go"), waiting.resolve);
  await waiting.promise;
  const second = await t.worker.pidUnless(first);
  assert.notEqual(second, first);
  t.p.write({ go: "" });
  assert.deepEqual([await underWay, await t.worker.pid()], [first, second]);
  await assert.rejects(t.worker.alwaysOutdated(), /changed during 6 loads in a row/);
});

Deno.test("a signal stops a call that never yields and what it started, but no other call", async () => {
  await using t = testPool();
  const waiting = Promise.withResolvers();
  const other = t.worker.pidOnceThereIs(t.p.path("go"), waiting.resolve);
  await waiting.promise;
  const stop = new AbortController();
  const onEvent = () => stop.abort(new Error("enough"));
  await assert.rejects(t.pool.exclusive(stop).spin(t.p.path("lock"), onEvent), /enough/);
  await untilFreed(t.p.path("lock"));
  t.p.write({ go: "" });
  assert.equal(await other, await t.worker.pid());
});

Deno.test("a call does not wait for a worker whose thread is blocked", async () => {
  await using t = testPool();
  const first = await t.worker.pid();
  const spinning = Promise.withResolvers();
  const stuck = assert.rejects(t.worker.spin(t.p.path("lock"), spinning.resolve), /closing/);
  await spinning.promise;
  assert.notEqual(await t.worker.pid(), first);
  await t.pool.close(new Error("closing"));
  await stuck;
});

Deno.test("a worker and what it started end when the parent is killed", async () => {
  await using t = testPool();
  t.p.write({
    "parent.ts": `
      import { WorkerPool } from "${lib("worker/worker_pool.ts")}";
      const onEvent = () => Deno.kill(Deno.pid, "SIGKILL");
      await new WorkerPool({}, new URL(Deno.args[0])).shared().spin(Deno.args[1], onEvent);`,
  });
  const config = `--config=${ROOT}/deno.json`;
  const args = ["run", "-A", config, t.p.path("parent.ts"), t.module.href, t.p.path("lock")];
  const { signal } = await new Deno.Command(Deno.execPath(), { args }).spawn().status;
  assert.equal(signal, "SIGKILL");
  await untilFreed(t.p.path("lock"));
});
