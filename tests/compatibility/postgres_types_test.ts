/** 0.1.0 stored all text in the collation C, and listed `money` as text. */

import { deepStrictEqual as same } from "node:assert/strict";
import { query } from "../../lib/workspace/query.ts";
import { verify } from "../../lib/release/verify.ts";
import { run } from "../../lib/workspace/run.ts";
import { testPostgres } from "../engines/postgres/support.ts";
import { restoreArchive } from "./support.ts";

testPostgres("0.1.0: money, citext and collated text verify, and go on", async (test) => {
  const { admin, owner, settings } = test;
  using folder = restoreArchive("postgres_types", { engine: settings });
  await admin(folder.read("live.sql"), `set role ${owner}`, folder.read("postgres.sql"));
  same((await verify("note", folder.options)).differences, []);

  await admin("delete from bills; insert into bills values (2, 'ärla', 'ZOE@x.test', 0.5, now())");
  const { tables } = await run(folder.options);
  same(tables.map(({ status }) => status), ["pass", "pass", "pass", "pass"]);
  const sql = "select min(name), count(distinct mail), sum(due) from kept";
  same((await query(sql, folder.options)).rows, [["ärla", 1, 50.5]]);
});
