/** Lets DuckDB read a file itself, where that provably changes nothing. */

import type { DuckDBConnection } from "@duckdb/node-api";
import { Failure } from "../../../core/diagnostic.ts";
import { databaseKind } from "../../../sources/database/files.ts";
import { formatOf } from "../../../sources/formats.ts";
import { planFromFirstRows } from "../../../sources/read.ts";
import type { Source } from "../../../sources/source.ts";
import { plannedColumn } from "../../../sources/typing/plan.ts";
import type { Loaded } from "../../engine.ts";
import { Irregular } from "./survey.ts";
import { loadText } from "./text.ts";
import { mayHoldTotals } from "./totals.ts";
import { loadTyped } from "./typed.ts";

/** Undefined for an odd or bad file. Any table that is then left must be replaced. */
export async function loadNatively(
  connection: DuckDBConnection,
  source: Source,
): Promise<Loaded | undefined> {
  if (source.parts || ["workbook", "JSON"].includes(formatOf(source))) return;
  if (formatOf(source) === "database" && databaseKind(source.path) !== "duckdb") return;
  if (source.settings.null_word !== undefined || source.settings.empty_text === "null") return;
  const { totals } = source.settings;
  if (totals === "drop") return;
  try {
    const guess = await planFromFirstRows({ ...source, isExact: true });
    const loaded = await (guess.types ? loadTyped : loadText)(connection, { source, guess });
    const isChecked = !totals && formatOf(source) !== "database";
    if (isChecked && await mayHoldTotals(connection, { source, guess, rows: loaded.rows })) return;
    return { columns: guess.plans.map(plannedColumn), ...loaded };
  } catch (error) {
    if (!(error instanceof Irregular || error instanceof Failure)) throw error;
  }
}
