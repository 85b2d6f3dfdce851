import type { BlockResult, ClaimResult, StepResult } from "../../../core/result.ts";
import { counted } from "../../../core/wording.ts";
import type { Excerpt, Scope } from "../scope.ts";
import { CitedStep } from "./cited_step.tsx";

interface Props {
  scope: Scope;
  of: ClaimResult | BlockResult;
  step: StepResult;
}

/** A step behind a figure, chart or table. In a release, it says how much of the result is there. */
export function Source({ scope, of, step }: Props) {
  const excerpt = scope.excerpts?.get(of)?.find((one) => one.step === step.step);
  if (!excerpt) {
    const cited = "cells" in of ? of.cells.filter((cell) => cell.step === step.step) : [];
    return <CitedStep step={step} cited={cited} />;
  }
  const { rows, cited } = excerpt;
  const shown = { ...step, rows: rows.length > 0 ? rows : null };
  return <CitedStep step={shown} cited={cited} note={leftOut(excerpt, step)} />;
}

function leftOut({ rows, rowCount }: Excerpt, { columns }: StepResult): string {
  const whole = `The result has ${counted(rowCount, "row")}`;
  if (rowCount === 0) return `${whole}.`;
  if (rows.length === 0) return `${whole}, left out of this release.`;
  const others = [
    rows.length < rowCount && "rows",
    rows.some((row) => Object.keys(row).length < columns.length) && "columns",
  ].filter(Boolean).join(" and ");
  return others && `${whole}. Its other ${others} were left out here.`;
}
