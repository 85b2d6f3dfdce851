import assert from "node:assert/strict";
import { buildSnapshot } from "../../../lib/build/build.ts";
import { Client } from "../../../lib/engines/trino/client.ts";
import { stamped } from "../../../lib/engines/trino/names.ts";
import { withPublishLock } from "../../../lib/engines/trino/publish_lock.ts";
import { loadProject } from "../../../lib/project/project.ts";
import { problemsOf, testNeeding } from "../../support.ts";
import { journal } from "../conformance/history_support.ts";
import { grant } from "../engines.ts";
import { administer, fresh, missing } from "./fixture.ts";

function onTrino(name, fn) {
  testNeeding(missing, `trino: ${name}`, async () => {
    const { settings, dispose } = await fresh();
    await fn(settings).finally(dispose);
  });
}

onTrino("a run that another overtook keeps nothing, and says so", async (engine) => {
  using slow = journal({ engine });
  using quick = journal({ engine });
  await grant(slow);
  await slow.check();
  slow.feed("2,20");
  {
    const project = await loadProject(slow.options, []);
    await using build = await buildSnapshot(project, { keepsIncrements: true });
    await quick.load("3,30");
    assert.match((await problemsOf(build.keepIncrements()))[0], /increment-overtaken/);
  }
  assert.deepEqual(await slow.kept(), ["1,10", "3,30"]);
  await slow.check();
  assert.deepEqual(await quick.kept(), ["1,10", "2,20", "3,30"]);
});

onTrino("runs take turns to publish, and pass over a dead run's turn", async (engine) => {
  const baseSchema = engine.schema;
  const old = stamped("tieout_publishing", "deadbeef").replace(/\d{14}/, "20200101000000");
  await administer(`create schema ${baseSchema}`);
  await administer(`create view ${baseSchema}.${old} as select true as publishing`);
  const steps = [];
  const client = new Client(engine, engine);
  const work = async () => {
    steps.push("start");
    await client.query("select 1");
    steps.push("end");
  };
  const owners = ["00000001", "00000002", "00000003"];
  await Promise.all(
    owners.map((folderId) => withPublishLock(client, { baseSchema, folderId, work })),
  );
  assert.deepEqual(steps, owners.flatMap(() => ["start", "end"]));
  assert.deepEqual(await administer(`show tables from ${baseSchema}`), []);
});
