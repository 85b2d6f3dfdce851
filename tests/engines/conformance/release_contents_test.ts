import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { release } from "../../../lib/release/release.ts";
import { verify } from "../../../lib/release/verify.ts";
import { project } from "../../support.ts";
import { forEachEngine, grant } from "../engines.ts";

const STAFF = "name,pay,share\nQuennell,41017,0.1\nZabrowski,52029,0.2\nXiomara,63041,0.3\n";

forEachEngine("a release of one total has no name, row or unused variable", async ({ config }) => {
  using folder = project({
    "tieout.config.ts": {
      ...config,
      vars: { spare_token: "kept-private" },
      sessions: { auto_approve: ["query", "recommend"] },
    },
    "data/staff.csv": STAFF,
    "models/steps/pay.sql": "select name, pay, share / 3 as third from staff",
    "sessions/note/draft.md": "Pay came to 156,087.\n",
    "sessions/note/claims.json": [
      { id: "C1", text: "156,087", kind: "value", step: "pay", expr: "pay", agg: "sum" },
    ],
  });
  await grant(folder);
  const options = { project: folder.dir, label: "r1" };
  await release("note", { ...options, vars: { spare_token: "also-private" } });
  const home = "sessions/note/releases/r1";
  for (const name of readdirSync(folder.path(home))) {
    const leak = /Quennell|Zabrowski|Xiomara|\b(41,?017|52,?029|63,?041)\b|spare_token|-private/;
    assert.doesNotMatch(folder.read(`${home}/${name}`), leak, name);
  }

  const messages = async (more) =>
    (await verify("note", { ...options, ...more })).differences
      .filter(({ code }) => code !== "changed-data").map(({ message }) => message);
  assert.deepEqual(await messages({ vars: { spare_token: "other" } }), []);
  const changed = "The result of pay has changed in cells that the release leaves out";
  for (const [from, to] of [["Xiomara", "Ximena"], ["0.3", "0.3000001"]]) {
    folder.write({ "data/staff.csv": STAFF.replace(from, to) });
    assert.deepEqual(await messages(), [changed]);
  }
  folder.write({ "data/staff.csv": STAFF.replace("63041", "63042") });
  assert.equal((await messages())[0], `${changed}: C1 was 156087, and is now 156088`);
});
