import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { cite } from "../../../lib/drafts/cite.ts";
import { writeReport } from "../../../lib/release/report.ts";
import { pendingSteps } from "../../../lib/review/review.ts";
import { describeData } from "../../../lib/explore/schema.ts";
import { verify } from "../../../lib/release/verify.ts";
import { WorkerPool } from "../../../lib/worker/worker_pool.ts";
import { problemsOf } from "../../support.ts";
import { forEachEngine } from "../engines.ts";
import { feedOf, journal, logModel, tableIn, totalIn } from "./history_support.ts";

const same = assert.deepEqual;

forEachEngine("only a real run moves history @slow", async ({ config, step }) => {
  using folder = journal(config, { "old/feed.csv": feedOf("1,10") });
  const { options, ask } = folder;
  const data = folder.path("old");

  await step("a trial starts none", async () => {
    folder.write({ "trial/feed.csv": feedOf("9,900") });
    const trial = await folder.check({ data: folder.path("trial") });
    same(totalIn(trial), 900);
    assert.match(tableIn(trial, "log").notes.join(), /not kept: a run with --data is a trial/);
    folder.feed("8,800");
    same(await ask("select amount from total"), [[800]]);
    same(totalIn(await folder.load("1,10")), 10);
  });

  await step("verify --data and query --data leave a row that went from 10 to 70", async () => {
    assert.ok((await folder.release("first")).released);
    await folder.load("1,70");
    await folder.load("2,5");
    const { differences } = await verify("note", { ...options, data });
    assert.match(differences.map(({ code }) => code).join(), /changed-data/);
    same(await ask("select amount from total", { data }), [[15]]);
    const after = await folder.check();
    same(totalIn(after), 75);
    same(["log", "total"].map((name) => tableIn(after, name).reused), [true, true]);
  });

  await step("--full-refresh with --data shows a fresh start, and drops nothing", async () => {
    const trial = await folder.check({ data, fullRefresh: true });
    same(totalIn(trial), 10);
    const after = await folder.check();
    same([totalIn(after), tableIn(after, "log").reused], [75, true]);
  });

  await step("every command that reads sees the next increment, and keeps none", async () => {
    folder.feed("3,300");
    same(await ask("select amount from total"), [[375]]);
    const { result } = await writeReport(options);
    same([totalIn(result), tableIn(result, "feed").reused], [375, true]);
    await verify("note", options);
    await cite("note", options);
    await pendingSteps("note", { ...options, all: true });
    await describeData(options);
    await using workers = new WorkerPool(options);
    await workers.exclusive().runForAgent({}, () => {});
    same(await folder.kept(), ["1,70", "2,5"]);
  });

  await step("release keeps the rows that it rests on", async () => {
    assert.ok((await folder.release("second")).released);
    same(await folder.kept(), ["1,70", "2,5", "3,300"]);
  });
});

forEachEngine(
  "--var is a trial if it changes what an incremental model takes @slow",
  async (engine) => {
    using folder = journal({ ...engine.config, vars: { rate: 1, month: "May" } }, {
      "models/priced.sql": "select id, amount * {{ var('rate') }} as amount from feed",
      "models/log.sql": logModel().replace("feed", "priced"),
    });
    await folder.check();
    folder.feed("1,20");
    const trial = await folder.check({ vars: { rate: "3" } });
    same([totalIn(trial), await folder.kept()], [60, ["1,10"]]);

    await folder.check({ vars: { month: "June", rate: "1" } });
    same(await folder.kept(), ["1,20"]);

    // A variable with no default is part of the load. One with a default beside it is still a trial.
    folder.write({
      "models/priced.sql": `select id + {{ var('shift') }} as id,
      amount * {{ var('rate') }} * {{ var('scale', 1) }} as amount from feed`,
    });
    await folder.check({ vars: { shift: 1 } });
    await folder.check({ vars: { scale: 5, shift: 2 } });
    same(totalIn(await folder.check({ vars: { shift: 3 } })), 60);
  },
);

forEachEngine("a load whose source fails its tests is not kept @slow", async ({ config, step }) => {
  const positive = (model, more) => ({
    model,
    tests: [{ expression_is_true: { name: "positive", expression: "amount > 0", ...more } }],
  });
  using folder = journal(config, { "data/other.csv": feedOf("1,-1") });
  await folder.check();

  await step("a test of the source", async () => {
    folder.write({ "checks/signs.ts": positive("feed") });
    const result = await folder.load("7,-500");
    same([result.ok, result.checks[0].status], [false, "fail"]);
    assert.match(tableIn(result, "log").notes.join(), /not kept: test .*positive failed/);
    same(await folder.kept(), ["1,10"]);
  });

  await step("nor one whose tests --fail-fast never reached", async () => {
    folder.write({ "checks/signs.ts": [positive("other"), positive("feed")] });
    await folder.check({ failFast: true });
    same(await folder.kept(), ["1,10"]);
  });

  await step("a warning, or the failure of an unrelated table's test, stops nothing", async () => {
    folder.write({
      "checks/signs.ts": [positive("other"), positive("feed", { severity: "warn" })],
    });
    await folder.load("2,-1");
    same(await folder.kept(), ["1,10", "2,-1"]);
  });

  await step("nor does a test of the table itself, or of one built from it", async () => {
    folder.write({ "checks/signs.ts": [positive("log"), positive("total")] });
    const { checks } = await folder.load("3,-500");
    same(checks.map(({ status }) => status), ["fail", "fail"]);
    same(await folder.kept(), ["1,10", "2,-1", "3,-500"]);
  });
});

forEachEngine(
  "a failed test withholds only the increments built from its table @slow",
  async (test) => {
    const reading = (table) => logModel().replace("'feed'", `'${table}'`);
    using folder = journal(test.config, {
      "data/other.csv": feedOf("1,100"),
      "models/other_log.sql": reading("other"),
      "models/log_copy.sql": reading("log"),
      "checks/signs.ts": {
        model: "feed",
        tests: [{ expression_is_true: { name: "positive", expression: "amount > 0" } }],
      },
    });
    const load = (feed, other, options) => {
      folder.write({ "data/feed.csv": feedOf(feed), "data/other.csv": feedOf(other) });
      return folder.check(options);
    };
    const withheldIn = ({ tables }) =>
      tables.filter(({ notes }) => /not kept: test .*positive failed/.test(notes.join()))
        .map(({ name }) => name).sort();
    const rowsOf = async (table) =>
      (await folder.ask(`select id, amount from ${table} order by id`)).map(String);

    await test.step("on the first run", async () => {
      same(withheldIn(await load("9,-9", "1,100")), ["log", "log_copy"]);
      same(withheldIn(await load("1,10", "2,200")), []);
      same([await rowsOf("log"), await rowsOf("other_log")], [["1,10"], ["1,100", "2,200"]]);
    });

    await test.step("on a later one, whose sessions still see the withheld rows", async () => {
      const result = await load("7,-500", "3,300");
      same([withheldIn(result), totalIn(result)], [["log", "log_copy"], -490]);
      same(totalIn(await load("2,20", "4,400")), 30);
      same(await rowsOf("log_copy"), ["1,10", "2,20"]);
      same(await rowsOf("other_log"), ["1,100", "2,200", "3,300", "4,400"]);
    });

    await test.step("under --full-refresh, which then drops none of their rows", async () => {
      same(withheldIn(await load("8,-8", "5,500", { fullRefresh: true })), ["log", "log_copy"]);
      same(totalIn(await load("3,30", "6,600")), 60);
      same(await rowsOf("other_log"), ["5,500", "6,600"]);
    });
  },
);

forEachEngine("--full-refresh drops only what was asked for @slow", async ({ config, step }) => {
  using folder = journal(config);
  await folder.check();
  await folder.load("2,5");
  const refresh = (more) => folder.check({ fullRefresh: true, ...more });
  const refusal = async (more) => (await problemsOf(refresh(more))).join();

  await step("not the tables that come along with a session", async () => {
    for (const scope of [{ session: "note" }, { select: ["session:note"] }]) {
      assert.match(await refusal(scope), /rows-at-risk.*rows \(2\).*only a session was asked for/);
    }
    await refresh({ session: "note", exclude: ["log"] });
    same(await folder.kept(), ["1,10", "2,5"]);
  });

  await step("not a renamed model's rows, when another table is selected", async () => {
    rmSync(folder.path("models/log.sql"));
    folder.write({ "models/total.sql": "select 1 as amount" });
    assert.match(await refusal({ select: ["feed"] }), /"log" is no longer an incremental model/);
    folder.write({ "models/total.sql": "select sum(amount) as amount from log" });
  });

  await step("not a model with full_refresh=false, even once it is gone", async () => {
    folder.write({ "models/log.sql": logModel(", full_refresh=false") });
    for (const scope of [{}, { select: ["log"] }]) {
      const log = tableIn(await refresh(scope), "log");
      same([log.rows, log.status], [2, "pass"]);
      assert.match(log.notes.join(), /full_refresh=false/);
    }
    folder.write({ "models/log.sql": "select * from feed" });
    assert.match(await refusal(), /no longer an incremental model.*full_refresh=false/);
    folder.write({ "models/log.sql": logModel() });
    same(await folder.kept(), ["1,10", "2,5"]);
  });

  await step("a model with full_refresh=true starts again on every run, once told to", async () => {
    await folder.check();
    folder.write({ "models/log.sql": logModel(", full_refresh=true") });
    assert.match((await problemsOf(folder.check())).join(), /rows-at-risk/);
    await refresh({ select: ["log"] });
    same(totalIn(await folder.load("3,1")), 1);
  });
});

forEachEngine("a dbt model with full_refresh=false keeps its history", async ({ config }) => {
  const incremental = (own) =>
    `{{ config(materialized='incremental'${own}) }}
    select * from {{ ref('feed') }}`;
  using folder = journal(config, {
    "dbt_project.yml": "name: shop\nmodels:\n  shop:\n    safe:\n      +full_refresh: false\n" +
      "seeds:\n  +full_refresh: false\n",
    "seeds/feed.csv": feedOf("1,10"),
    "models/log.sql": incremental(", full_refresh=false"),
    "models/safe/by_folder.sql": incremental(""),
    "models/safe/unset.sql": incremental(", full_refresh=none"),
    "models/open.sql": incremental(""),
  });
  rmSync(folder.path("data"), { recursive: true });
  await folder.check();
  folder.write({ "seeds/feed.csv": feedOf("2,5") });
  const result = await folder.check({ fullRefresh: true });
  const names = ["log", "by_folder", "unset", "open"];
  same(names.map((name) => tableIn(result, name).rows), [2, 2, 1, 1]);
});

forEachEngine(
  "a run stops where the earlier rows are elsewhere @slow",
  async ({ engine, config }) => {
    using folder = journal(config, { "data/other.csv": feedOf("1,1") });
    await folder.check();
    await folder.load("2,5");
    const others = [engine === "sqlite" ? "duckdb" : "sqlite"];
    // On Trino the tests' user has rights only in its own schema.
    if (engine === "postgres") others.push({ ...config.engine, schema: "moved" });
    for (const other of others) {
      folder.configure({ engine: other });
      for (const attempt of [folder.check, folder.check, () => folder.release("next")]) {
        const [problem] = await problemsOf(attempt());
        assert.match(problem, RegExp(`rows-at-risk.*rows \\(2\\).* engine "${engine}".*this run`));
        assert.match(problem, /set the engine back.*--full-refresh --select log/);
      }
      same(await folder.ask("select amount from total"), "table total was not built");
      same(await folder.ask("select amount from other"), [[1]]);
      await folder.check({ select: ["other"], fullRefresh: true });
      await problemsOf(folder.check());

      folder.configure({});
      same(totalIn(await folder.check()), 15);
    }

    folder.configure({ engine: others[0] });
    await folder.check({ fullRefresh: true });
    same(totalIn(await folder.load("3,1")), 6);
    // The first engine still has rows, and they are not the latest.
    folder.configure({});
    assert.match((await problemsOf(folder.check()))[0], /rows-at-risk/);
  },
);

forEachEngine("two runs at once lose no increment", async ({ config }) => {
  using first = journal(config);
  using second = journal(config);
  // Two machines share a server, and two projects on one machine an output folder.
  if (typeof config.engine === "string") second.options.out = first.path(".tieout");
  await first.check();
  const loading = async (folder, row) => {
    try {
      return await folder.load(row);
    } catch (error) {
      same(error.problems?.map(({ code }) => code), ["increment-overtaken"]);
      return await folder.check();
    }
  };
  await Promise.all([loading(first, "2,20"), loading(second, "3,30")]);
  same(await first.kept(), ["1,10", "2,20", "3,30"]);
});
