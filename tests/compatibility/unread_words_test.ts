/** `record/unread_words.ts` has the project that 0.1.0 stored. */

import assert from "node:assert/strict";
import { verify } from "../../lib/release/verify.ts";
import { run } from "../../lib/workspace/run.ts";
import { tieout } from "../support.ts";
import { restoreArchive } from "./support.ts";

const restored = (settings) => restoreArchive("unread_words", { engine: "sqlite", ...settings });

Deno.test("0.1.0: a release verifies although its words would hold it, and says so", async () => {
  using folder = restored();
  const { differences, words_checked } = await verify("note", folder.options);
  assert.deepEqual([differences, words_checked], [[], false]);
  const { stdout } = await tieout(["verify", "note", "--project", folder.dir]);
  assert.match(stdout, /verifies: .*\nIts words were not checked/);

  const { sessions: [{ claims, statements }] } = await run(folder.options);
  assert.deepEqual(claims.slice(0, 2).map(({ verdict }) => verdict), ["mismatch", "mismatch"]);
  assert.deepEqual(statements.map(({ verdict }) => verdict), ["false", "unresolved"]);
});

Deno.test("0.1.0: units declared since a release do not apply to it, but new data does", async () => {
  using folder = restored({ labels: { revenue: { scale: 1000 } } });
  assert.deepEqual((await verify("note", folder.options)).differences, []);
  folder.write({ "data/orders.csv": folder.read("data/orders.csv").replace("47300", "41000") });
  const { differences } = await verify("note", folder.options);
  assert.deepEqual(differences.map(({ code }) => code), ["changed-data", "changed-result", "held"]);
  assert.match(differences.at(-1).message, /held: claim C1: mismatch; claim C2: mismatch$/);
});
