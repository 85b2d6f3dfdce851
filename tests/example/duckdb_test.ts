import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { project, ROOT } from "../support.ts";
import { check } from "./outcome.ts";

function findingsOf({ code, tables, checks, sessions }) {
  return {
    code,
    tables: tables.map(({ name, rows, columns }) => [name, rows, columns]),
    checks: checks.map(({ id, status, failures, examined }) => [id, status, failures, examined]),
    sessions: sessions.map(({ steps, text, release }) => [steps.map((s) => s.rows), text, release]),
  };
}

Deno.test("the example finds the same on DuckDB as on SQLite @slow", async () => {
  using copy = project();
  for (const part of ["data", "models", "checks", "sessions", "tieout.config.ts"]) {
    cpSync(join(ROOT, part), copy.path(part), { recursive: true });
  }
  const config = copy.read("tieout.config.ts")
    .replace('"sqlite"', '"duckdb"').replace("max_seconds: 0.5", "max_seconds: 30");
  assert.match(config, /engine: "duckdb"/);
  copy.write({ "tieout.config.ts": config });
  assert.deepEqual(findingsOf(await check([], copy)), findingsOf(await check()));
});
