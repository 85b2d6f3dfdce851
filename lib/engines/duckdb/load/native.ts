/** Lets DuckDB read a file itself, where that provably changes nothing. */

import type { DuckDBConnection } from "@duckdb/node-api";
import { Failure } from "../../../core/diagnostic.ts";
import { formatOf } from "../../../sources/formats.ts";
import { planFromFirstRows } from "../../../sources/read.ts";
import type { Source } from "../../../sources/source.ts";
import type { Loaded } from "../../engine.ts";
import { loadParquet } from "./parquet.ts";
import { Irregular } from "./survey.ts";
import { loadText } from "./text.ts";
import { mayHoldTotals } from "./totals.ts";

/** Undefined for an odd or bad file. Any table that is then left must be replaced. */
export async function loadNatively(
  connection: DuckDBConnection,
  source: Source,
): Promise<Loaded | undefined> {
  if (source.parts || ["database", "workbook", "JSON"].includes(formatOf(source))) return;
  if (source.settings.null_word !== undefined || source.settings.empty_text === "null") return;
  const { totals } = source.settings;
  if (totals === "drop") return;
  try {
    const guess = await planFromFirstRows(source);
    const load = formatOf(source) === "Parquet" ? loadParquet : loadText;
    const columns = guess.plans.map(({ name, type }) => ({ name, type }));
    const loaded = await load(connection, { source, guess });
    if (!totals && await mayHoldTotals(connection, { source, guess, rows: loaded.rows })) return;
    return { columns, ...loaded };
  } catch (error) {
    if (!(error instanceof Irregular || error instanceof Failure)) throw error;
  }
}
