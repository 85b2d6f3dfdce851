/**
 * The result of the `experiment` check: one row for each variant other than the control. The counts
 * are validated first, and if they are unusable no variant gets a verdict.
 */

import { toValue } from "../core/decimal.ts";
import { findNamed, suggest } from "../core/names.ts";
import { type ColumnType, showValue, type Value } from "../core/value.ts";
import { showCount } from "../core/wording.ts";
import { keyOf, readSamples, type Sample } from "../session/checks/inputs.ts";
import type { Fault, Finding, Input } from "../session/checks/step_check.ts";
import {
  type Arm,
  differenceInterval,
  differenceOf,
  type Pair,
  pooledRate,
  rateOf,
  sampleRatioP,
  twoSidedP,
  upliftInterval,
  upliftOf,
} from "../stats/proportions.ts";
import { sizeOf } from "../stats/sample.ts";
import { percent, reasonOf } from "./reason.ts";
import { decide, type StatisticalDesign, usersNeeded } from "./verdict.ts";

/** The check's arguments, as the schema in `check.ts` parses them. */
export interface ExperimentArgs {
  by: string;
  control: string | number | boolean;
  users: string;
  conversions: string;
  alpha: number;
  min_uplift?: number | null;
  planned_users?: number | null;
  expected_split?: Record<string, number> | null;
}

/** The columns after `variant`, which has the type of `by`. */
const COLUMNS = {
  users: "integer",
  conversions: "integer",
  rate: "float",
  control_users: "integer",
  control_conversions: "integer",
  control_rate: "float",
  difference: "float",
  ci_low: "float",
  ci_high: "float",
  uplift: "float",
  uplift_low: "float",
  uplift_high: "float",
  z: "float",
  p_value: "float",
  significant: "boolean",
  users_needed: "integer",
  verdict: "text",
  reason: "text",
  passed: "boolean",
} satisfies Record<string, ColumnType>;

/** A cell that is left out is NULL. */
type Cells = Partial<Record<"variant" | keyof typeof COLUMNS, Value>>;

interface Judged {
  cells: Cells;
  fault?: Fault;
}

export async function judgeExperiment(input: Input, args: ExperimentArgs): Promise<Finding> {
  const counts = await readCounts(input, args);
  const design = {
    alpha: args.alpha,
    variants: counts.variants.length,
    minUplift: args.min_uplift ?? 0,
    plannedUsers: args.planned_users ?? undefined,
  };
  // With no variant at all, one row still has to say that the check did not pass.
  const judged = "fault" in counts
    ? (design.variants > 0 ? counts.variants : [{ name: null }])
      .map(({ name }) => failed({ variant: name }, counts.fault))
    : counts.variants.map((variant) => judge({ variant, control: counts.control }, design));

  const columns = Object.entries({ variant: findNamed(input.columns, args.by)!.type, ...COLUMNS })
    .map(([name, type]) => ({ name: name as keyof Cells, type }));
  return {
    columns,
    rows: judged.map(({ cells }) =>
      Object.fromEntries(columns.map(({ name }) => [name, cells[name] ?? null]))
    ),
    ...judged.find(({ fault }) => fault)?.fault ?? { detail: "" },
  };
}

function judge(pair: { variant: NamedArm; control: NamedArm }, design: StatisticalDesign): Judged {
  const { variant, control } = pair;
  const counts = {
    variant: variant.name,
    users: variant.users,
    conversions: variant.conversions,
    rate: rateOf(variant),
    control_users: control.users,
    control_conversions: control.conversions,
    control_rate: rateOf(control),
  };
  const rate = pooledRate(pair);
  if (rate > 0 && rate < 1) return { cells: { ...counts, ...compared(pair, design) } };
  return failed(counts, {
    detail: `${rate === 0 ? "no" : "every"} user of ${showValue(variant.name)} or the control ` +
      "converted, so there is nothing to compare",
    hint: "Check what the query counts as a conversion, or wait for more users.",
  });
}

function compared(pair: Pair, design: StatisticalDesign): Cells {
  const found = {
    pair,
    design,
    decision: decide(pair, design),
    differenceInterval: differenceInterval(pair, design.alpha),
    upliftInterval: upliftInterval(pair, design.alpha),
    usersNeeded: usersNeeded(pair, design),
  };
  return {
    difference: differenceOf(pair),
    ci_low: found.differenceInterval[0],
    ci_high: found.differenceInterval[1],
    uplift: finite(upliftOf(pair)),
    uplift_low: found.upliftInterval[0],
    uplift_high: finite(found.upliftInterval[1]),
    z: found.decision.z,
    p_value: twoSidedP(found.decision.z),
    significant: found.decision.isSignificant,
    users_needed: finite(found.usersNeeded),
    verdict: found.decision.verdict,
    reason: reasonOf(found),
    passed: true,
  };
}

function failed(cells: Cells, fault: Fault): Judged {
  return { cells: { ...cells, reason: `No verdict: ${fault.detail}.`, passed: false }, fault };
}

function finite(number: number): number | null {
  return Number.isFinite(number) ? number : null;
}

/** Low, because the split is tested again at every look. */
const MISMATCH_P = 0.001;

type NamedArm = Arm & { name: Value };

type Counts =
  | { control: NamedArm; variants: NamedArm[] }
  | { fault: Fault; variants: { name: Value }[] };

type Terms = ExperimentArgs & { step: string };

interface VariantSamples {
  name: Value;
  users: Sample;
  conversions: Sample;
}

/** Variants come in the order of their names, whatever the order of the rows. */
async function readCounts(input: Input, args: ExperimentArgs): Promise<Counts> {
  const terms = { ...args, step: input.step };
  const users = await readSamples(input, { by: [args.by], value: args.users });
  const conversions = await readSamples(input, { by: [args.by], value: args.conversions });
  const groups = [...users].sort(([a], [b]) => a < b ? -1 : 1).map((
    [key, sample],
  ): VariantSamples => ({
    name: sample.group[0] ?? null,
    users: sample,
    conversions: conversions.get(key) ?? { group: sample.group, tally: [], nulls: 1 },
  }));
  const isControl = ({ name }: { name: Value }) => isSame(name, args.control);
  const failed = (fault: Fault) => ({ fault, variants: groups.filter((one) => !isControl(one)) });

  const fault = faultOfNames(groups.map(({ name }) => name), terms) ??
    groups.map((cells) => faultOfCounts(cells, terms)).find(Boolean);
  if (fault) return failed(fault);
  const arms = groups.map(({ name, users, conversions }) => ({
    name,
    users: countIn(users),
    conversions: countIn(conversions),
  }));
  const mismatch = args.expected_split && faultOfSplit(arms, args.expected_split);
  if (mismatch) return failed(mismatch);
  return { control: arms.find(isControl)!, variants: arms.filter((arm) => !isControl(arm)) };
}

function faultOfNames(names: Value[], { step, by, control }: Terms): Fault | undefined {
  const filters = `Check the filters of ${step}.`;
  if (names.length === 0) return { detail: `${step} has no rows`, hint: filters };
  if (names.includes(null)) {
    return {
      detail: `"${by}" is NULL in ${step}`,
      hint: "Find out why those users have no variant. If they took no part, filter them out.",
    };
  }
  if (!names.some((name) => isSame(name, control))) {
    return {
      detail: `${step} has no row for the control, where "${by}" is ${showValue(control)}`,
      hint: suggest(String(control), names.map(String)),
    };
  }
  if (names.length === 1) {
    return { detail: `${step} has no variant but the control`, hint: filters };
  }
}

function faultOfCounts(cells: VariantSamples, terms: Terms): Fault | undefined {
  const name = showValue(cells.name);
  const rows = sizeOf(cells.users.tally) + cells.users.nulls;
  if (rows > 1) {
    return {
      detail: `${terms.step} has ${showCount(rows)} rows for ${name}`,
      hint: `Group by "${terms.by}" alone. Adding rows up could count a user twice.`,
    };
  }
  for (const role of ["users", "conversions"] as const) {
    const count = cells[role].tally[0]?.value;
    if (count?.isInteger() && count.gte(0) && count.lte(Number.MAX_SAFE_INTEGER)) continue;
    return {
      detail: `"${terms[role]}" of ${name} is ${count ? toValue(count) : "NULL"}, not a count`,
      hint: count
        ? "Give a whole number of users, not a rate or an amount."
        : "If NULL means zero, say so with coalesce().",
    };
  }
  const [users, conversions] = [countIn(cells.users), countIn(cells.conversions)];
  if (conversions > users) {
    return {
      detail: `${name} has more conversions (${showCount(conversions)}) than users ` +
        `(${showCount(users)})`,
      hint: "Count the distinct users who converted, not their events.",
    };
  }
  if (users === 0) {
    return { detail: `${name} has no users`, hint: `Check the filters of ${terms.step}.` };
  }
}

function faultOfSplit(arms: NamedArm[], split: Record<string, number>): Fault | undefined {
  const labels = Object.keys(split);
  const hint = 'Name every variant in "expected_split" once, and the control too.';
  const weighted = [];
  for (const arm of arms) {
    const [label, another] = labels.filter((label) => isNamed(arm, label));
    if (label === undefined || another !== undefined) {
      const shares = label === undefined ? "no share" : "two shares";
      return { detail: `"expected_split" gives ${showValue(arm.name)} ${shares}`, hint };
    }
    weighted.push({ ...arm, weight: split[label]! });
  }
  const absent = labels.find((label) => !arms.some((arm) => isNamed(arm, label)));
  if (absent !== undefined) {
    return { detail: `${showValue(absent)} is in "expected_split" but has no users`, hint };
  }

  const p = sampleRatioP(weighted);
  if (p >= MISMATCH_P) return;
  const allUsers = weighted.reduce((sum, { users }) => sum + users, 0);
  const allWeight = weighted.reduce((sum, { weight }) => sum + weight, 0);
  const shares = weighted.map(({ name, users, weight }) =>
    `${showValue(name)} has ${percent(users / allUsers)} instead of ${percent(weight / allWeight)}`
  );
  return {
    detail: `the users are not split as expected (p < ${MISMATCH_P}): ${shares.join(", ")}`,
    hint: "Assignment or logging loses users of some variant, which biases its rate. Find where.",
  };
}

function countIn({ tally }: Sample): number {
  return tally[0]!.value.toNumber();
}

function isSame(a: Value, b: Value): boolean {
  return keyOf([a]) === keyOf([b]);
}

/** A key in JSON is always text, so "true" names true too, which some engines give as 1. */
function isNamed({ name }: NamedArm, label: string): boolean {
  return isSame(name, label) || (/^(true|false)$/.test(label) && isSame(name, label === "true"));
}
