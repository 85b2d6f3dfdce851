/** What does each of these columns hold? */

import { z } from "zod";
import { repeatedName } from "../../core/names.ts";
import { type Column, flatCell, isNumeric } from "../../core/value.ts";
import { deviationOf, meanIn, trimmed } from "../../stats/moments.ts";
import { quartilePlaces, quartilesOf } from "../../stats/sample.ts";
import { columnOf, columnSql } from "./inputs.ts";
import { observe } from "./observations.ts";
import type { Input, StepCheck } from "./step_check.ts";

const args = z.strictObject({
  columns: z.array(z.string()).min(1).refine((names) => repeatedName(names) === undefined, {
    message: "must name each column once",
    params: { hint: "Remove the repeated name." },
  }),
});

const COLUMNS: Column[] = [
  { name: "passed", type: "boolean" },
  { name: "column", type: "text" },
  ...["count", "nulls", "distinct"].map((name): Column => ({ name, type: "integer" })),
  ...["mean", "stddev", "q1", "median", "q3"].map((name): Column => ({ name, type: "float" })),
];

const UNMEASURED = { mean: null, stddev: null, q1: null, median: null, q3: null };

export const describe: StepCheck<z.infer<typeof args>> = {
  args,
  inputs: { min: 1, max: 1, meaning: "the query whose columns to describe" },
  async run(inputs, { columns: names }) {
    const input = inputs[0]!;
    const rows = [];
    for (const [i, column] of names.map((name) => columnOf(input, name)).entries()) {
      const { holdsNumbers, ...counts } = await countsOf(input, column);
      const passed = counts.count >= (holdsNumbers ? 2 : 1);
      const measures = holdsNumbers && counts.count > 0 ? await measure(input, column) : UNMEASURED;
      rows.push({ passed, column: names[i]!, ...counts, ...measures });
    }
    const faults = rows.filter(({ passed }) => !passed).map(({ column, count }) =>
      `"${column}" has ${count === 0 ? "no values" : "only one value"} in ${input.step}`
    );
    const hint = `Check the filters of ${input.step}. A standard deviation needs two values.`;
    return { columns: COLUMNS, rows, detail: faults.join("; "), ...faults.length > 0 && { hint } };
  },
};

interface Counts {
  count: number;
  nulls: number;
  distinct: number;
  holdsNumbers: boolean;
}

async function countsOf(input: Input, column: Column): Promise<Counts> {
  const mayHoldNumbers = isNumeric(column.type);
  if (input.rows) {
    const values = input.rows.map((row) => flatCell(row, column)).filter((cell) => cell !== null);
    const [count, distinct] = [values.length, new Set(values).size];
    return { count, nulls: input.rows.length - count, distinct, holdsNumbers: mayHoldNumbers };
  }
  const { columns, rows: [cells = []] } = await input.query((from, dialect) => {
    const name = columnSql(column, dialect);
    // A computed column may have no type but that of its values. Text sorts above every number.
    return `select count(*) as examined, count(${name}) as present, ` +
      `count(distinct ${name}) as different${mayHoldNumbers ? `, max(${name}) as highest` : ""}` +
      `\nfrom ${from}`;
  });
  const [rows = 0, count = 0, distinct = 0] = cells.map(Number);
  const holdsNumbers = mayHoldNumbers && isNumeric(columns[3]!.type);
  return { count, nulls: rows - count, distinct, holdsNumbers };
}

async function measure(input: Input, { name }: Column) {
  const seen = await observe(input, { columns: [name] });
  const moments = await seen.moments();
  const around = await seen.valuesAt(quartilePlaces(moments.n));
  const [q1 = null, median = null, q3 = null] = quartilesOf(moments.n, around);
  const stddev = moments.n > 1 ? trimmed(deviationOf(moments)) : null;
  return { mean: meanIn(moments), stddev, q1, median, q3 };
}
