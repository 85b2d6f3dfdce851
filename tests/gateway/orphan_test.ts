import assert from "node:assert/strict";
import { join } from "node:path";
import { descendantsOf, ENDLESS, statOf, testOnLinux, until } from "../processes.ts";
import { ROOT, sqliteProject } from "../support.ts";

testOnLinux("a busy query process dies when its parent is killed", async () => {
  using folder = sqliteProject({ "data/t.csv": "n\n1\n" });
  const parent = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", join(ROOT, "main.ts"), "query", ENDLESS, "--project", folder.dir],
    stdout: "null",
  }).spawn();
  const child = await until(() => descendantsOf(parent.pid)[0], "the child starts");
  await until(() => statOf(child).ticks > 40, "the child is inside the query");

  parent.kill("SIGKILL");
  await parent.status;
  assert.ok(
    await until(() => [undefined, "Z"].includes(statOf(child)?.state), "the child is dead"),
  );
});
