/** 0.1.0 left derived columns open. `record/derived_columns.ts` has the project that it stored. */

import assert from "node:assert/strict";
import { describeData } from "../../lib/explore/schema.ts";
import { verify } from "../../lib/release/verify.ts";
import { run } from "../../lib/workspace/run.ts";
import { filesUnder, restoreArchive } from "./support.ts";

const restore = () => restoreArchive("derived_columns");

async function openInLog({ dir }) {
  const { tables } = await describeData({ project: dir });
  return tables.find(({ name }) => name === "log").columns.map(({ name }) => name);
}

Deno.test("0.1.0: a release verifies unless it reads a column that is hidden since", async () => {
  using folder = restore();
  const codes = async (session) =>
    (await verify(session, { project: folder.dir })).differences.map(({ code }) => code);
  const receipt = JSON.parse(folder.read("sessions/regions/releases/first/receipt.json"));
  const copiesOfDigest = () =>
    filesUnder(folder.dir).map((name) => folder.read(name)).join().split(
      receipt.steps[0].data.sales,
    ).length;
  const before = copiesOfDigest();
  assert.deepEqual(await codes("regions"), []);
  assert.equal(copiesOfDigest(), before);
  assert.ok((await codes("contacts")).includes("changed-status"));

  folder.write({ "data/feed.csv": folder.read("data/feed.csv").replace("2,bo", "3,bo") });
  assert.deepEqual(await codes("regions"), ["changed-data"]);
});

Deno.test("0.1.0: incremental rows hide what their SQL made from a hidden column", async () => {
  using folder = restore();
  assert.deepEqual(await openInLog(folder), ["id", "region"]);
});

Deno.test("0.1.0: incremental rows whose SQL is gone stay hidden, run after run", async () => {
  using folder = restore();
  const sql = folder.read("models/log.sql");
  folder.write({ "models/log.sql": sql.replace("email as", "region as") });
  assert.deepEqual(await openInLog(folder), []);
  await run({ project: folder.dir });
  assert.deepEqual(await openInLog(folder), []);
  await run({ project: folder.dir, fullRefresh: true });
  assert.deepEqual(await openInLog(folder), ["id", "note", "region"]);
});
