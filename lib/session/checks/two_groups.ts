/** Arguments and result columns shared by `noise` and `welch`, which compare two groups' means. */

import { z } from "zod";
import { repeatedName } from "../../core/names.ts";
import { showValue, type Value } from "../../core/value.ts";
import { valueSchema } from "../../core/value_schema.ts";
import { countUngrouped, keyOf, labelOf } from "./inputs.ts";
import { type Cell, type Fault, type Input, nullFault, nullsCell } from "./step_check.ts";

const groups = z.union([z.array(valueSchema), z.record(z.string(), valueSchema)]);

export const twoGroups = z.strictObject({
  by: z.string(),
  value: z.string(),
  groups: groups.refine((given) => areTwo(labelled(given)), {
    message: "must name two different groups",
    params: { hint: 'Write { "old": "A", "new": "B" }, or ["A", "B"].' },
  }),
  allow_null: z.boolean().optional(),
});

export type TwoGroups = z.infer<typeof twoGroups>;

export interface Side {
  label: string;
  /** Its value in the `by` column. */
  group: Value;
  /** How many values it has other than NULL. */
  n: number;
  mean: Value;
  nulls: number;
}

export function labelled(given: z.infer<typeof groups>): [label: string, group: Value][] {
  if (!Array.isArray(given)) return Object.entries(given);
  return given.map((value) => [labelOf([value]), value]);
}

export function summaryOf({ label, n, mean }: Side): Cell[] {
  return [
    { name: `n_${label}`, type: "integer", value: n },
    { name: `mean_${label}`, type: "float", value: mean },
  ];
}

/** What is missing from the groups: the `nulls` cell, and the fault if it leaves no test to run. */
export async function findMissing(
  input: Input,
  { sides, ...args }: TwoGroups & { sides: Side[] },
): Promise<{ cells: Cell[]; fault: Fault | undefined }> {
  const terms = { ...args, step: input.step };
  const groups = sides.map(({ group }) => group);
  const ungrouped = await countUngrouped(input, { by: args.by, groups });
  const valueless = sides.reduce((sum, { nulls }) => sum + nulls, 0);
  return {
    cells: nullsCell(valueless + ungrouped, args),
    fault: nullFault(valueless, { ...terms, columns: [args.value] }) ??
      nullFault(ungrouped, { ...terms, columns: [args.by] }) ?? emptyFault(sides, terms),
  };
}

function emptyFault(sides: Side[], { step, by }: { step: string; by: string }): Fault | undefined {
  const empty = sides.filter(({ n }) => n === 0);
  if (empty.length === 0) return;
  return {
    detail: `${step} has no values where "${by}" is ${groupsOf(empty)}`,
    hint: `Check the filters of ${step}, and the spelling of "groups".`,
  };
}

export function groupsOf(sides: Side[]): string {
  return sides.map(({ group }) => showValue(group)).join(" or ");
}

function areTwo(named: [string, Value][]): boolean {
  const keys = new Set(named.map(([, value]) => keyOf([value])));
  const labels = named.map(([label]) => label);
  return named.length === 2 && keys.size === 2 && repeatedName(labels) === undefined;
}
