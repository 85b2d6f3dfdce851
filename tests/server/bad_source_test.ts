import assert from "node:assert/strict";
import { run } from "../../lib/workspace/run.ts";
import { project, tieout } from "../support.ts";
import { serve } from "./support.ts";

Deno.test("query, the desk and the report give a bad source's file, line and hint @slow", async () => {
  using folder = project({
    "tieout.config.ts": { engine: "sqlite", gateway: { allow: ["docks"] } },
    "data/raw.csv": "n\n1\n2\nseven\n",
    "models/docks.sql": "select n from raw",
  });
  const { message, hint } = (await run({ project: folder.dir })).tables[0].problem;
  assert.match(hint, /sources\.raw\.types/);
  const sql = "select n from docks";

  const { stderr } = await tieout(["query", sql], { cwd: folder.dir });
  assert.equal(stderr, `error[stray-value]: ${message}\n  data/raw.csv:4\n  hint: ${hint}\n`);

  await tieout(["report"], { cwd: folder.dir });
  assert.match(
    folder.read(".tieout/report.html"),
    /not a number.*data\/raw\.csv:4.*sources\.raw\.types/s,
  );

  await using server = await serve(folder);
  const { body } = await server.post("/api/query", { sql });
  assert.equal(body.hint, `data/raw.csv:4: ${message}. ${hint}`);
});
