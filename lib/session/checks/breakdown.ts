/** Where does the change between two periods come from? */

import { z } from "zod";
import { Decimal, toExactValue, toValue } from "../../core/decimal.ts";
import type { StepRow } from "../../core/result.ts";
import { type Column, flatCell, showValue, type Value } from "../../core/value.ts";
import { valueSchema } from "../../core/value_schema.ts";
import { type Periods, splitChange, totalOf } from "../../stats/split_change.ts";
import {
  columnOf,
  countUngrouped,
  inGroups,
  keyOf,
  readSamples,
  readSums,
  type Sample,
  type Sum,
} from "./inputs.ts";
import type { Fault, Input, StepCheck } from "./step_check.ts";

const args = z.strictObject({
  period: z.string(),
  from: valueSchema,
  to: valueSchema,
  segment: z.string(),
  value: z.string(),
  exposure: z.string().nullish(),
}).refine(({ from, to }) => keyOf([from]) !== keyOf([to]), {
  path: ["to"],
  message: 'must be another period than "from"',
  params: { hint: 'Give "from" the earlier period and "to" the later.' },
});

type Args = z.infer<typeof args>;

const COLUMNS: Column[] = [
  { name: "part", type: "text" },
  { name: "segment", type: "text" },
  ...["value_from", "value_to", "rate_from", "rate_to", "change", "total_change"]
    .map((name): Column => ({ name, type: "decimal" })),
  { name: "passed", type: "boolean" },
];
const EMPTY = Object.fromEntries(COLUMNS.map(({ name }) => [name, null]));

const [ZERO, ONE] = [new Decimal(0), new Decimal(1)];
/** The digits of a sum of floats that do not depend on the order of adding. */
const FLOAT_DIGITS = 13;

export const breakdown: StepCheck<Args> = {
  args,
  inputs: { min: 1, max: 1, meaning: "a query with rows for each period and segment" },
  async run(inputs, args) {
    const input = inPeriods(inputs[0]!, args);
    const { period, segment, value, exposure } = args;
    const sums = await readSums(input, { by: [period, segment], value });
    const exposures = exposure
      ? await readSamples(input, { by: [period], value: exposure })
      : undefined;
    const [from, to] = [args.from, args.to].map((name): Period => ({
      name,
      sums: [...sums.values()].filter(({ group }) => keyOf(group.slice(0, 1)) === keyOf([name])),
      exposure: exposures?.get(keyOf([name])),
    })) as [Period, Period];

    const terms = { ...args, step: input.step };
    const fault = faultOf(from, terms) ?? faultOf(to, terms) ?? await periodFault(inputs[0]!, args);
    if (fault) return { columns: COLUMNS, rows: [{ ...EMPTY, passed: false }], ...fault };
    return { columns: COLUMNS, rows: rowsOf({ from, to }), detail: "" };
  },
};

/** The step without the rows of any other period. */
function inPeriods(input: Input, { period, from, to }: Args): Input {
  const column = columnOf(input, period);
  const groups = [[from], [to]];
  const keys = groups.map(keyOf);
  return {
    ...input,
    rows: input.rows?.filter((row) => keys.includes(keyOf([flatCell(row, column)]))) ?? null,
    query: (write) =>
      input.query((step, dialect) => {
        const condition = inGroups(groups, { by: [column], dialect });
        return write(`(select * from ${step} where ${condition}) as periods`, dialect);
      }),
  };
}

async function periodFault(input: Input, { period, from, to }: Args): Promise<Fault | undefined> {
  if (await countUngrouped(input, { by: period, groups: [from, to] }) === 0) return;
  return {
    detail: `"${period}" is NULL in ${input.step}`,
    hint: "Find out which period those rows are from. If from neither, filter them out.",
  };
}

interface Period {
  name: Value;
  /** One for each segment that has rows in it. */
  sums: Sum[];
  exposure?: Sample;
}

function faultOf(
  { name, sums, exposure }: Period,
  { step, ...columns }: Args & { step: string },
): Fault | undefined {
  const where = `where "${columns.period}" is ${showValue(name)}`;
  if (sums.length === 0) {
    const hint = `Check the filters of ${step}, and the spelling of "from" and "to".`;
    return { detail: `${step} has no rows ${where}`, hint };
  }
  if (sums.some(({ nulls }) => nulls > 0)) {
    const hint = "Find out why it is missing. If NULL means zero, say so with coalesce().";
    return { detail: `"${columns.value}" is NULL in ${step} ${where}`, hint };
  }
  if (!exposure) return;
  const hint = "Give every row of a period that period's whole exposure, such as its days.";
  const holding = (found: string) => ({
    detail: `"${columns.exposure}" ${found} in ${step} ${where}`,
    hint,
  });
  if (exposure.nulls > 0) return holding("is NULL");
  const values = exposure.tally.map(({ value }) => value).sort((a, b) => a.comparedTo(b));
  const [least, most] = [values[0]!, values.at(-1)!];
  if (!least.eq(most)) return holding(`varies from ${least} to ${most}`);
  if (least.gt(0)) return;
  return { ...holding(`is ${least}`), hint: "A rate needs an exposure above zero." };
}

function rowsOf(periods: Periods<Period>): StepRow[] {
  const [from, to] = [periods.from, periods.to].map(({ exposure }) => exposure?.tally[0]?.value);
  const exposure = from && to && { from, to };
  const segments = segmentsOf(periods);
  const parts = splitChange(segments, exposure ?? { from: ONE, to: ONE });
  const row = (values: Periods, change: Decimal) => ({
    ...EMPTY,
    value_from: toExactValue(values.from),
    value_to: toExactValue(values.to),
    ...exposure && {
      rate_from: toValue(values.from.dividedBy(exposure.from)),
      rate_to: toValue(values.to.dividedBy(exposure.to)),
    },
    change: toExactValue(change),
    total_change: toExactValue(parts.total),
    passed: true,
  });
  return [
    ...exposure ? [{ ...row(totalOf(segments), parts.exposure), part: "exposure" }] : [],
    ...segments.map(({ name, ...values }, i) => ({
      ...row(values, parts.segments[i]!),
      part: name === null ? "unplaced" : "segment",
      segment: name,
    })),
  ];
}

type Segment = Periods & { name: string | null };

/** By name, since an engine returns groups in any order. The unplaced rest is always there, last. */
function segmentsOf(periods: Periods<Period>): Segment[] {
  const unplaced: Segment = { name: null, from: ZERO, to: ZERO };
  const named = new Map<string, Segment>();
  for (const end of ["from", "to"] as const) {
    for (const sum of periods[end].sums) {
      const value = sum.group[1] ?? null;
      const key = keyOf([value]);
      if (value !== null && !named.has(key)) {
        named.set(key, { name: String(value), from: ZERO, to: ZERO });
      }
      (named.get(key) ?? unplaced)[end] = withoutNoise(sum);
    }
  }
  return [...[...named.values()].sort((a, b) => a.name! < b.name! ? -1 : 1), unplaced];
}

function withoutNoise({ sum, floatMagnitude }: Sum): Decimal {
  if (floatMagnitude.isZero()) return sum;
  return sum.toDecimalPlaces(Math.max(0, FLOAT_DIGITS - 1 - floatMagnitude.e));
}
