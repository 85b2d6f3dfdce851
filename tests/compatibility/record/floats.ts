/**
 * Records, on every engine, a project whose sources 0.1.0 typed otherwise. It needs the servers of
 * `tests/services/`.
 */

import { DuckDBInstance } from "@duckdb/node-api";
import { project } from "../../support.ts";
import { runReleased, saveArchive } from "./archive.ts";
import { dump } from "./engines.ts";

const HEADER = "id,price,units,note,seen\n";
const LOADS = [
  '1,19.99,3,"",2024-03-31T22:00:00-04:00\n2,0.125,1,b,2024-04-02T00:00:00Z\n',
  '3,1.1,3,"",2024-04-03T01:00:00+01:00\n',
];
const ROWS = "select id, price, price * units as amount, note, seen from {{ ref('feed') }}";

const draft = (name, text) => ({
  [`sessions/${name}/draft.md`]: `They came to [${text}](#C1).\n`,
  [`sessions/${name}/claims.json`]: [{ id: "C1", text, kind: "value", step: "S1", expr: "total" }],
});

const session = (name, queries) => ({
  [`sessions/${name}/plan.json`]: [
    ...queries.map((sql, i) => ({ step: `S${i + 1}`, kind: "query", sql })),
    { step: "R", kind: "recommend", depends_on: ["S1"] },
  ],
  ...draft(name, "63.395"),
});

using folder = project({
  "data/orders.csv": HEADER + LOADS.join(""),
  "data/rates.csv": "share,printed\n9.5%,0.14000000000000001\n100%,2.5\n",
  "models/lines.sql": ROWS.replace("feed", "orders"),
  "models/keyed.sql": `{{ config(materialized='incremental', unique_key='id') }}\n${ROWS}`,
  "models/appended.sql": `{{ config(materialized='incremental') }}\n${ROWS}`,
  ...session("files", [
    "select sum(amount) as total from lines",
    "select count(share) as shares, min(printed) as least, sum(printed) as summed from rates",
    "select cost, code, seen from items",
  ]),
  ...session("history", [
    "select sum(amount) as total from keyed",
    "select id, amount from appended",
  ]),
});
await (await (await DuckDBInstance.create()).connect()).run(
  `copy (select 2.50::decimal(10,2) as cost, 12::decimal(10,0) as code, 0.1::float as weight,
    timestamptz '2024-04-01 02:00:00+00' as seen, ['red', 'blue'] as tags, {fee: 1.10} as extras,
    '' as note) to '${folder.path("data/items.parquet")}'`,
);

const config = { sessions: { auto_approve: ["query", "recommend"] } };
for (const name of ["sqlite", "duckdb", "postgres", "trino"]) {
  const { settings, dispose } = await (await import(`../../engines/${name}/fixture.ts`)).fresh();
  try {
    for (const rows of LOADS) {
      // The first load alone does not come to the draft's total.
      const total = rows === LOADS[0] ? "60.095" : "63.395";
      folder.write({
        "tieout.config.ts": { ...config, engine: settings },
        "data/feed.csv": HEADER + rows,
        ...draft("history", total),
      });
      await runReleased(folder, "check", ...rows === LOADS[0] ? ["--full-refresh"] : []);
    }
    for (const one of ["files", "history"]) {
      await runReleased(folder, "release", one, "--label", name);
    }
    if (name === "postgres") folder.write({ "postgres.sql": dump(settings) });
  } finally {
    await dispose();
  }
}
folder.write({ "tieout.config.ts": config });
saveArchive(folder, "floats");
