/** Holds every row to the width of the header. */

import { type Diagnostic, Failure } from "../../core/diagnostic.ts";
import { isBlank, isEmptyRow } from "./split.ts";

export interface Shape {
  /** How many fields are columns. */
  columns: number;
  /** How many fields a row has: those past the columns are empty. */
  fields: number;
}

/**
 * Empty fields past the last name are dropped if every row has them. In one row alone they may be
 * values pushed along by an unquoted delimiter, so that row is ragged.
 */
export function shapeOf(header: readonly string[], rows: readonly string[][]): Shape {
  const columns = header.findLastIndex((name) => !isBlank(name)) + 1;
  const width = rows[0]?.length ?? 0;
  const allAlike = width >= columns &&
    rows.every((row) => row.length === width && isEmptyRow(row.slice(columns)));
  return { columns, fields: allAlike ? width : header.length };
}

interface RowContext {
  shape: Shape;
  file: string;
  line: number;
  /** What else, other than mending the row, may be the cure. */
  advice?: string;
}

/** A row's cells, one for each column. Throws a `Failure`, which quotes none, if it is ragged. */
export function cellsOf(row: string[], context: RowContext): string[] {
  const { shape, file, line, advice = "" } = context;
  if (row.length !== shape.fields) throw new Failure(raggedRow(row, context));
  const stray = row.findIndex((field, index) => index >= shape.columns && !isBlank(field));
  if (stray >= 0) {
    throw new Failure({
      code: "unnamed-column",
      message: `Column ${stray + 1} has a value on this line, but no name in the header`,
      place: { file, line },
      hint: `Name the column, or remove the value. ${advice}`.trim(),
    });
  }
  return row.slice(0, shape.columns);
}

export function raggedRow(
  row: string[],
  { shape, file, line, advice = "" }: RowContext,
): Diagnostic {
  const found = row.length === 1 ? "1 field" : `${row.length} fields`;
  const cure = row.length > shape.fields
    ? "Put quotes around a value that holds the delimiter."
    : "Give the row a field for each column, empty if need be.";
  return {
    code: "ragged-row",
    message: `This row has ${found}, where ${shape.fields} ${
      shape.fields === 1 ? "is" : "are"
    } expected`,
    place: { file, line },
    hint: `${cure} ${advice}`.trim(),
  };
}
