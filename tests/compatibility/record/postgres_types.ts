/** Records what 0.1.0 stored from live tables whose types and collations it overrode. */

import { fresh } from "../../engines/postgres/fixture.ts";
import { project } from "../../support.ts";
import { runReleased, saveArchive } from "./archive.ts";
import { dump } from "./engines.ts";

const LIVE = `create extension citext;
create table bills (id int, name text collate "en-US-x-icu", mail citext, due money, at timestamptz);
insert into bills values (1, 'Zoe', 'Zoe@x.test', 50, '2024-04-01 02:00+00');
create view recent as table bills;
grant select on bills, recent to public;
`;

const { settings, admin, dispose } = await fresh();
try {
  await admin(LIVE);
  const config = {
    sources: { bills: { table: "public.bills" }, recent: { table: "public.recent" } },
    sessions: { auto_approve: ["query", "recommend"] },
  };
  using folder = project({
    "tieout.config.ts": { ...config, engine: settings },
    "data/words.csv": "word\nZ\na\n",
    "live.sql": LIVE,
    "models/kept.sql": `{{ config(materialized='incremental', unique_key='id') }}
select * from {{ ref('bills') }}
{% if is_incremental() %}where id > (select max(id) from {{ this }}){% endif %}
`,
    "sessions/note/plan.json": [
      {
        step: "S1",
        kind: "query",
        sql:
          `select bills.name, recent.at, bills.due, bills.name < 'a' as first, bills.mail = 'zoe@x.test' as same,
  extract(hour from recent.at) as hour, (select min(word) from words) as word from bills, recent, kept`,
      },
      { step: "S2", kind: "recommend" },
    ],
    "sessions/note/draft.md": "The table has 1 row.\n",
    "sessions/note/claims.json": [{ id: "C1", text: "1", kind: "count", step: "S1" }],
  });
  await runReleased(folder, "release", "note", "--label", "first");
  folder.write({ "postgres.sql": dump(settings), "tieout.config.ts": config });
  saveArchive(folder, "postgres_types");
} finally {
  await dispose();
}
