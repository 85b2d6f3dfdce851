/** Do the parts add up to the totals? */

import { z } from "zod";
import { Decimal, toExactValue } from "../../core/decimal.ts";
import { valueSchema } from "../../core/value_schema.ts";
import { type Group, keyOf, labelOf, readSums, type Sum } from "./inputs.ts";
import type { Fault, Finding, StepCheck } from "./step_check.ts";

/** Relative to the values added: above the noise of long sums, below a cent in ten billion. */
const FLOAT_NOISE = 1e-13;
const MOST_LISTED = 5;

const args = z.strictObject({
  by: z.union([z.string(), z.array(z.string())]).nullish(),
  value: z.string(),
  groups: z.array(z.union([valueSchema, z.array(valueSchema)])).min(1).nullish(),
  tolerance: z.union([
    z.number().nonnegative(),
    z.string().regex(/^(\d+|\d*\.\d+) ?%$/, 'Write a number without quotes, or a share as "1%"'),
  ]).optional(),
}).superRefine(({ by, groups }, context) => {
  const width = listOf(by ?? []).length;
  if (!groups || groups.every((group) => width > 0 && listOf(group).length === width)) return;
  const hint = width === 0
    ? 'Add "by" or, for a grand total, set "groups" to null.'
    : `Give each group ${width === 1 ? "one value" : `as a list of ${width} values`}.`;
  context.addIssue({
    code: "custom",
    path: ["groups"],
    message: 'must have one value for each column of "by"',
    params: { hint },
  });
});

type Args = z.infer<typeof args>;

export const reconcile: StepCheck<Args> = {
  args,
  inputs: { min: 2, max: 2, meaning: "the totals, then the parts" },
  async run(inputs, { by, value, groups: named, tolerance = 0 }) {
    const [totalsStep, partsStep] = [inputs[0]!, inputs[1]!];
    const selection = { by: listOf(by ?? []), value, groups: named?.map(listOf) };
    const totals = await readSums(totalsStep, selection);
    const parts = await readSums(partsStep, selection);
    const steps = { totals: totalsStep.step, parts: partsStep.step };

    const groups = selection.groups ?? groupsIn(new Map([...parts, ...totals]));
    if (groups.length === 0) {
      return finding([], {
        detail: `nothing to compare: ${steps.totals} and ${steps.parts} have no rows`,
        hint: "Check the filters of both queries.",
      });
    }
    const comparisons = groups.map((group) => {
      const sides = { total: totals.get(keyOf(group)), part: parts.get(keyOf(group)) };
      return { label: labelOf(group), ...compare(sides, { steps, value, tolerance }) };
    });
    return finding(comparisons, faultOf(comparisons));
  },
};

interface Comparison {
  label: string;
  /** Parts minus total, a missing side counting as zero. Null where that is unknown. */
  diff: Decimal | null;
  fault?: Fault;
}

interface Terms {
  steps: { totals: string; parts: string };
  value: string;
  tolerance: number | string;
}

function compare(
  { total, part }: { total?: Sum; part?: Sum },
  { steps, value, tolerance }: Terms,
): Omit<Comparison, "label"> {
  if (total?.nulls || part?.nulls) {
    const detail = `"${value}" is NULL in ${total?.nulls ? steps.totals : steps.parts}`;
    const hint = "Find out why it is missing. If NULL means zero, say so with coalesce().";
    return { diff: null, fault: { detail, hint } };
  }
  if (!total || !part) {
    const lacking = [...total ? [] : [steps.totals], ...part ? [] : [steps.parts]];
    const detail = `no rows in ${lacking.join(" or ")}`;
    const hint = "Check the filters and joins, and that the group is spelt alike everywhere.";
    return { diff: part?.sum ?? total?.sum.negated() ?? null, fault: { detail, hint } };
  }
  const noise = noiseBetween(total, part);
  const gap = part.sum.minus(total.sum);
  if (gap.abs().lte(noise)) return { diff: new Decimal(0) };
  const diff = shortest(gap, noise);
  if (gap.abs().lte(allowance(tolerance, total.sum).plus(noise))) return { diff };

  const [found, expected, by] = [part.sum, total.sum, gap.abs()]
    .map((number) => toExactValue(shortest(number, noise)));
  const detail = `${steps.parts} adds up to ${found}, ${by} ${diff.lt(0) ? "less" : "more"} ` +
    `than the ${expected} of ${steps.totals}`;
  const hint = `Look in ${steps.parts} for a join or a filter that drops or repeats rows.`;
  return { diff, fault: { detail, hint } };
}

/** Whole numbers that a float holds exactly have no noise, whatever the type of their column. */
function noiseBetween(total: Sum, part: Sum): Decimal {
  const exact = [total, part].every(({ sum, floatMagnitude }) =>
    sum.isInteger() && floatMagnitude.lte(Number.MAX_SAFE_INTEGER)
  );
  return Decimal.max(total.floatMagnitude, part.floatMagnitude).times(exact ? 0 : FLOAT_NOISE);
}

/** The number with the fewest decimals within `noise`: 0.3 for 0.30000000000000004. */
function shortest(number: Decimal, noise: Decimal): Decimal {
  for (let places = 0;; places++) {
    const rounded = number.toDecimalPlaces(places);
    if (rounded.minus(number).abs().lte(noise)) return rounded;
  }
}

function allowance(tolerance: number | string, total: Decimal): Decimal {
  if (typeof tolerance === "number") return new Decimal(tolerance);
  return total.abs().times(parseFloat(tolerance)).dividedBy(100);
}

/** Sorted, since an engine returns groups in any order. */
function groupsIn(sums: Map<string, Sum>): Group[] {
  return [...sums].sort(([a], [b]) => a < b ? -1 : 1).map(([, { group }]) => group);
}

function faultOf(comparisons: Comparison[]): Fault | undefined {
  const faults = comparisons.flatMap(({ label, fault }) => fault ? [{ label, ...fault }] : []);
  if (!faults[0]) return;
  const listed = faults.slice(0, MOST_LISTED).map(({ label, detail }) => `${label}: ${detail}`);
  if (faults.length > MOST_LISTED) listed.push(`and ${faults.length - MOST_LISTED} more`);
  return { detail: listed.join("; "), hint: faults[0].hint };
}

function finding(comparisons: Comparison[], fault: Fault | undefined): Finding {
  const diffs = Object.fromEntries(
    comparisons.map(({ label, diff }) => [label, diff && toExactValue(diff)]),
  );
  return {
    columns: [{ name: "passed", type: "boolean" }, { name: "diffs", type: "decimal" }],
    rows: [{ passed: !fault, diffs }],
    ...fault ?? { detail: "" },
  };
}

function listOf<T>(value: T | T[]): T[] {
  return Array.isArray(value) ? value : [value];
}
