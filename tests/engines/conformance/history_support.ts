/** A project whose feed holds only the latest load, so that its history exists nowhere else. */

import { rmSync } from "node:fs";
import { query } from "../../../lib/workspace/query.ts";
import { release } from "../../../lib/release/release.ts";
import { run } from "../../../lib/workspace/run.ts";
import { project } from "../../support.ts";

export const feedOf = (...rows) => `id,amount\n${rows.join("\n")}\n`;

export const logModel = (settings = "") =>
  `{{ config(materialized='incremental', unique_key='id'${settings}) }}
  select id, amount from {{ ref('feed') }}`;

/** A session that gives the sum of `table`'s amounts as a live number. */
export const noteOn = (table, name = "note") => ({
  [`sessions/${name}/plan.json`]: [
    { step: "S1", kind: "query", sql: `select sum(amount) as amount from ${table}` },
    { step: "S2", kind: "recommend", depends_on: ["S1"] },
  ],
  [`sessions/${name}/draft.md`]: "The total is {{total}}.\n",
  [`sessions/${name}/claims.json`]: [{
    id: "total",
    kind: "value",
    step: "S1",
    expr: "amount",
    format: "0",
  }],
});

export function journal(config, files = {}) {
  const settings = { sessions: { auto_approve: ["query", "recommend"] }, ...config };
  const folder = project({
    "tieout.config.ts": settings,
    "data/feed.csv": feedOf("1,10"),
    "models/log.sql": logModel(),
    "models/total.sql": "select sum(amount) as amount from log",
    ...noteOn("total"),
    ...files,
  });
  const options = { project: folder.dir };
  const check = (more) => run({ ...options, ...more });
  const ask = async (sql, more) => {
    const { rows, reason } = await query(sql, { ...options, ...more });
    return reason || rows;
  };
  return {
    ...folder,
    options,
    check,
    ask,
    configure: (more) => folder.write({ "tieout.config.ts": { ...settings, ...more } }),
    feed: (...rows) => folder.write({ "data/feed.csv": feedOf(...rows) }),
    load(...rows) {
      this.feed(...rows);
      return check();
    },
    release: (label, { session = "note", ...more } = {}) =>
      release(session, { ...options, label, ...more }),
    clean: () => rmSync(folder.path(".tieout"), { recursive: true }),
    /** The rows that are kept, as `id,amount`, seen through a feed that adds only a known one. */
    async kept() {
      folder.write({ "probe/feed.csv": feedOf("0,0") });
      const sql = "select id, amount from log where id > 0 order by id";
      const rows = await ask(sql, { data: folder.path("probe") });
      return typeof rows === "string" ? rows : rows.map(String);
    },
  };
}

export const tableIn = ({ tables }, name) => tables.find((table) => table.name === name);
export const totalIn = ({ sessions }) => sessions[0].claims[0].actual;
