import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { ProcessPool } from "../../lib/engines/process/pool.ts";
import { project } from "../support.ts";

Deno.test("a reply that came while the thread was busy is no timeout", async () => {
  using folder = project({
    "child.ts": `const send = (reply) => console.log(Deno.args[1] + JSON.stringify(reply));
      send({ kind: "ready" });
      const begun = new URL("begun", import.meta.url), replied = new URL("replied", import.meta.url);
      while (!await Deno.stat(begun).catch(() => false));
      send({ kind: "answer", answer: 42 });
      Deno.writeTextFileSync(replied, "");
      for await (const _ of Deno.stdin.readable);`,
  });
  const module = new URL(`file://${folder.path("child.ts")}`);
  await using pool = new ProcessPool({ module, flags: ["--no-config", "-A"] });
  // The pool listens to the signal as soon as the query's clock has started.
  const started = Promise.withResolvers();
  const signal = Object.assign(new AbortController().signal, { addEventListener: started.resolve });
  const answer = pool.ask({}, { setup: {}, maxRows: 1, maxSeconds: 0.05, signal });
  await started.promise;

  folder.write({ begun: "" });
  const overdue = performance.now() + 200;
  while (performance.now() < overdue || !existsSync(folder.path("replied")));
  assert.equal(await answer, 42);
});
