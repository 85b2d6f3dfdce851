/** What each engine spells in its own way: a table's digest, and an incremental table's state. */

import { execFileSync } from "node:child_process";
import { commandIn } from "./command.ts";

const FILES = {
  "data/cells.csv": `id,whole,large,price,ratio,label,code,flag,day,moment
1,1,12345678901234567,0.10,1e-7,"Zoë, ""Z""",00501,true,2026-02-28,2026-03-04 10:30:00
2,-2,-12345678901234567,1234567890.78,2.5e30,back\\slash 雪,007,false,1999-12-31,2026-03-04 10:30:00.125
3,,,,,,,,,
`,
  "models/kept.sql": `{{ config(materialized='incremental', unique_key='id') }}
select id, 'Row ' || name as "Label" from {{ ref('feed') }} -- the feed holds only the latest load
{% if is_incremental() %}where id > (select max(id) from {{ this }}){% endif %}
`,
  "sessions/types/plan.json": [
    {
      step: "S1",
      kind: "query",
      sql: "select * from {{ ref('cells') }} where label <> {{ param('label') }} or day is null",
    },
    { step: "S2", kind: "recommend" },
  ],
  "sessions/types/draft.md": "The table has 3 rows.\n",
  "sessions/types/claims.json": [{ id: "C1", text: "3", kind: "count", step: "S1" }],
};

const CONFIG = {
  vars: { label: "it's" },
  sessions: { auto_approve: ["query", "recommend"] },
};

export async function recordEngines(folder) {
  const tieout = commandIn(folder);
  folder.write(FILES);
  for (const name of ["sqlite", "duckdb", "postgres", "trino"]) {
    const { settings, dispose } = await (await import(`../../engines/${name}/fixture.ts`)).fresh();
    try {
      folder.write({ "tieout.config.ts": { ...CONFIG, engine: settings } });
      for (const rows of ["1,a\n2,b", "3,c"]) {
        folder.write({ "data/feed.csv": `id,name\n${rows}\n` });
        await tieout("check", ...rows.startsWith("1,") ? ["--full-refresh"] : []);
      }
      await tieout("release", "types", "--label", name);
      if (name === "postgres") folder.write({ "postgres.sql": dump(settings) });
    } finally {
      await dispose();
    }
  }
  folder.write({ "tieout.config.ts": CONFIG });
}

/** Less comments, the commands of psql and the settings of one version of the server. */
export function dump({ host, port, database, user, password_env }) {
  const flags = ["--schema=tieout", "--inserts", "--no-owner", "--no-privileges"];
  const server = [`--host=${host}`, `--port=${port}`, `--username=${user}`, database];
  const env = { ...Deno.env.toObject(), PGPASSWORD: Deno.env.get(password_env) };
  return execFileSync("pg_dump", [...flags, ...server], { env, encoding: "utf8" })
    .replaceAll(/^(--.*|\\.*|SET .*|)\n/gm, "");
}
