/**
 * Check steps: the steps of a session that test the results of earlier steps.
 *
 * A check is a `StepCheck` in a file of its own, plus one line in `registry.ts`. It reads its
 * inputs with `inputs.ts` (sums and samples by group) or `observations.ts` (moments and ranks), and
 * leaves the mathematics to `stats/`. This file has the interface, and helpers for a check whose
 * result is one row.
 */

import type { z } from "zod";
import type { StepRow } from "../../core/result.ts";
import type { Column, ResultSet, Value } from "../../core/value.ts";
import { counted } from "../../core/wording.ts";
import type { Dialect } from "../../engines/engine.ts";

/** A done step that the check depends on. */
export interface Input {
  step: string;
  columns: Column[];
  /** Null for a step marked `rows: false`. */
  rows: StepRow[] | null;
  /**
   * Runs SQL over the step's approved query, through the gateway. `from` is that query, ready to
   * follow FROM. Throws a `Failure` if the gateway's answer is not a whole result.
   */
  query(write: (from: string, dialect: Dialect) => string): Promise<ResultSet>;
}

export interface Finding {
  columns: Column[];
  /** Each has `passed`. */
  rows: StepRow[];
  /** Why it did not pass, with the values found. Empty if it did. */
  detail: string;
  hint?: string;
}

export type Fault = Pick<Finding, "detail" | "hint">;

export interface StepCheck<Args = unknown> {
  /** Parses the step's `with`, merged over `check_defaults`. */
  args: z.ZodType<Args>;
  /** How many steps it depends on, and what they are, for the message when a plan differs. */
  inputs: { min: number; max: number; meaning: string };
  /** The arguments to fingerprint, if the order of an argument's keys changes the result. */
  proposed?(args: Args): Record<string, unknown>;
  /** Throws a `Failure` if it cannot be judged at all, such as for a column that is not there. */
  run(inputs: Input[], args: Args): Promise<Finding>;
}

export type Cell = Column & { value: Value };

/** `passed`, then the cells. It passes unless there is a fault. */
export function oneRow(statistics: Cell[], fault: Fault | undefined): Finding {
  const cells: Cell[] = [{ name: "passed", type: "boolean", value: !fault }, ...statistics];
  return {
    columns: cells.map(({ name, type }) => ({ name, type })),
    rows: [Object.fromEntries(cells.map(({ name, value }) => [name, value]))],
    ...fault ?? { detail: "" },
  };
}

/** A statistic that could not be computed is NULL. */
export function floats(values: Record<string, number | undefined>): Cell[] {
  return Object.entries(values).map(([name, value = null]) => ({ name, type: "float", value }));
}

/** The count of the rows that `allow_null` left out, if it is set. */
export function nullsCell(nulls: number, { allow_null }: { allow_null?: boolean }): Cell[] {
  return allow_null ? [{ name: "nulls", type: "integer", value: nulls }] : [];
}

/** For rows in which one of `columns` is NULL, unless `allow_null` is set. */
export function nullFault(
  nulls: number,
  { step, columns, allow_null }: { step: string; columns: string[]; allow_null?: boolean },
): Fault | undefined {
  if (nulls === 0 || allow_null) return;
  const names = columns.map((name) => `"${name}"`).join(" or ");
  return {
    detail: `${names} is NULL in ${counted(nulls, "row")} of ${step}`,
    hint: 'Set "allow_null": true to leave those rows out.',
  };
}
