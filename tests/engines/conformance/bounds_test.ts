import { run } from "../../../lib/workspace/run.ts";
import { project } from "../../support.ts";
import { forEachEngine } from "../engines.ts";
import { assertCases, casesOf } from "./cases.ts";
import { declare, summaryOf } from "./check_cases.ts";

const CSV = `id,day,seen,zoned
1,2026-02-28,2026-02-28 23:00:00,2026-02-28T23:00:00Z
2,2026-03-01,2026-03-01 08:00:00,2026-03-01T09:00:00+01:00
3,2026-03-02,2026-03-01 09:00:00.5,2026-03-01T09:00:00.500Z
`;

forEachEngine("dates, timestamps and large amounts as bounds", async ({ engine, config }) => {
  const cases = casesOf("bounds", engine).map((one, i) => ({ ...one, name: `case ${i}` }));
  using folder = project({
    "tieout.config.ts": config,
    "data/t.csv": CSV,
    "data/ledger.csv": "amount\n4000000000000.01\n4000000000000.01\n",
    "checks/cases.ts": cases.map((one) => declare(one, one.name)),
  });
  const { checks } = await run({ project: folder.dir });
  const named = (name) => checks.find(({ id }) => id.endsWith(`.${name}`));
  await assertCases(cases, ({ name, expected }) => summaryOf(named(name), expected));
});
