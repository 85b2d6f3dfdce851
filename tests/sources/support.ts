/** Reads a source as an engine would, keeping every row. Every read is a differential test. */

import assert from "node:assert/strict";
import { extname } from "node:path";
import { Failure } from "../../lib/core/diagnostic.ts";
import { readSource } from "../../lib/sources/read.ts";
import { sourceSettings } from "../../lib/sources/source.ts";
import { project } from "../support.ts";
import { loadInDuckdb } from "./duckdb.ts";

export function sourceAt(path, { hidden = [], ...settings } = {}) {
  const file = `t${/\.\w+\.gz$/.exec(path)?.[0] ?? extname(path)}`;
  return { name: "t", path, file, hidden, settings: sourceSettings.parse(settings) };
}

/** Also holds DuckDB to the same table or error. `isNative` says whether it read the file itself. */
export async function readPath(path, settings) {
  const source = sourceAt(path, settings);
  const { isNative, outcome } = await loadInDuckdb(source);
  const { passes, ...table } = await readShared(source).catch((error) => {
    assert.deepEqual(outcome, error.problem ?? error);
    throw error;
  });
  assert.deepEqual(outcome, table);
  return Object.defineProperty({ ...table, passes }, "isNative", { value: isNative });
}

async function readShared(source) {
  let passes = 0;
  const { result, notes } = await readSource(
    { ...source, isExact: true },
    async ({ columns, batches }) => {
      passes++;
      const types = Object.fromEntries(columns.map(({ name, type }) => [name, type]));
      return { types, rows: (await Array.fromAsync(batches)).flat() };
    },
  );
  return { ...result, notes, passes };
}

export async function read(content, { file = "t.csv", ...settings } = {}) {
  using folder = project({ [file]: content });
  return await readPath(folder.path(file), settings);
}

/** The problem that reading must end in. */
export async function problemOf(content, settings) {
  const error = await read(content, settings).catch((error) => error);
  assert.ok(error instanceof Failure, `expected a Failure, got ${Deno.inspect(error)}`);
  return error.problem;
}

/** A file whose column `v` holds these cells. */
export function column(cells, delimiter = ",") {
  return [`k${delimiter}v`, ...cells.map((cell) => `k${delimiter}"${cell}"`)].join("\n");
}
