import assert from "node:assert/strict";
import { setImmediate as turn } from "node:timers/promises";
import { runConcurrently } from "../../lib/build/concurrently.ts";

Deno.test("work fills the limit, waits for what it needs, and keeps its order", async () => {
  const log = [];
  const results = await runConcurrently(["slow", "needy", "b", "c"], {
    concurrency: 2,
    after: (item) => item === "needy" ? ["slow"] : [],
    async work(item) {
      log.push(`+${item}`);
      for (let i = item === "slow" ? 9 : 1; i > 0; i--) await turn();
      log.push(`-${item}`);
      return item;
    },
  });
  assert.equal(log.join(" "), "+slow +b -b +c -c -slow +needy -needy");
  assert.deepEqual(results, ["slow", "needy", "b", "c"]);
});

Deno.test("after an error nothing starts, and what had started ends first", async () => {
  const done = [];
  const work = async (item) => {
    if (item === "bad") throw new Error("broken");
    await turn();
    done.push(item);
  };
  await assert.rejects(runConcurrently(["a", "bad", "c"], { concurrency: 2, work }), /broken/);
  assert.deepEqual(done, ["a"]);
});
