/** Files as people save them: each gives the right figure on every engine, or says what is wrong. */

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { query } from "../../../lib/workspace/query.ts";
import { run } from "../../../lib/workspace/run.ts";
import { formula, shown, workbook } from "../../sources/workbook.ts";
import { project } from "../../support.ts";
import { forEachEngine, withGateway } from "../engines.ts";

const CSV = "zone,n\nNorth,100\nSouth,200\n";
const ROWS = [["zone", "n"], ["North", 100], ["South", 200]];
const stem = (file) => file.split(".")[0];

const WITH_TOTALS = {
  "footnoted.csv": `${CSV}Total,300\n\nSource: finance,`,
  "unlabelled.csv": `${CSV},300`,
  "on_top.csv": "zone,n\nTotal,300\nNorth,100\nSouth,200",
  "finnish.csv": `${CSV}Yhteensä,300`,
  "grouped.csv": "zone,n\nMill,40\nQuay,60\nNorth total,100\nLock,50\nWeir,150\nSouth total,200",
  "summed.xlsx": workbook({ S: [...ROWS, ["Both", formula(300, "n", "SUM(B2:B3)")]] }),
};
const PLAIN = {
  "commented.csv": `# Sites, by town\nzone,n\n${"North,3\n".repeat(100)}`,
  "twice.csv": "zone,n,n\nNorth,100,1\nSouth,200,1",
  "accounting.csv": "zone,n\nNorth, $300.00 \nSouth, $-   ",
  "listed.json": '[{"n": 100}, {"n": 200}]',
  "packed.csv.gz": new Uint8Array(gzipSync(CSV)),
  "wide.csv": new Uint8Array(Buffer.from(`\uFEFF${CSV}`, "utf16le")),
  "explained.xlsx": workbook({ "Read me": [["From the ledger"]], Data: ROWS }),
  "repacked.xlsx": workbook({ S: ROWS }, {
    repack: (parts) => parts.map(([path, xml]) => [path.toUpperCase().replaceAll("/", "\\"), xml]),
  }),
};
const YEARS = "zone,n,m\n,2025,2026\nNorth,100,1\nSouth,200,1";

function inData(files) {
  return Object.fromEntries(Object.entries(files).map(([name, bytes]) => [`data/${name}`, bytes]));
}

forEachEngine("totals and a second header row are never loaded as data", async ({ config }) => {
  using folder = project({
    "tieout.config.ts": config,
    ...inData({ ...WITH_TOTALS, "years.csv": YEARS }),
  });
  const { tables } = await run({ project: folder.dir });
  assert.deepEqual(Object.fromEntries(tables.map(({ name, problem }) => [name, problem?.code])), {
    ...Object.fromEntries(Object.keys(WITH_TOTALS).map((file) => [stem(file), "totals-row"])),
    years: "second-header",
  });
});

forEachEngine("each way of saving a table gives its sum", async ({ config }) => {
  const sources = Object.fromEntries(
    Object.keys(WITH_TOTALS).map((file) => [stem(file), { totals: "drop" }]),
  );
  const codes = workbook({
    S: [["zip", "clock"], [shown("zip9", 5011234), shown("time", 46085.4375)]],
  });
  using folder = project({
    "tieout.config.ts": { ...config, sources: { ...sources, years: { header_rows: 2 } } },
    ...inData({ ...WITH_TOTALS, ...PLAIN, "years.csv": YEARS, "codes.xlsx": codes }),
  });
  await withGateway(folder, async (gateway) => {
    const first = async (sql) => (await gateway.read(sql)).rows[0];
    for (const table of Object.keys({ ...WITH_TOTALS, ...PLAIN }).map(stem)) {
      assert.deepEqual(await first(`select sum(n) from ${table}`), [300], table);
    }
    assert.deepEqual(await first('select sum("n 2025") from years'), [300]);
    assert.deepEqual(await first("select sum(n_2) from twice"), [2]);
    assert.deepEqual(await first("select zip, clock from codes"), ["00501-1234", "10:30:00"]);
  });
});

forEachEngine("a query that needs a bad source says what check says", async ({ config }) => {
  using folder = project({
    "tieout.config.ts": { ...config, gateway: { allow: ["top"] } },
    "data/raw.csv": "n\n1\n2\nseven\n",
    "models/middle.sql": "select n from raw",
    "models/top.sql": "select n from middle",
  });
  const { problem } = (await run({ project: folder.dir })).tables[0];
  const answer = await query("select n from top", { project: folder.dir });
  assert.deepEqual(answer.problem, problem);
  assert.equal(answer.hint, `data/raw.csv:4: ${problem.message}. ${problem.hint}`);
});
