/** Runs an approved check step over the steps that it depends on. */

import { isRecord } from "../core/declared.ts";
import { Failure } from "../core/diagnostic.ts";
import type { StepResult } from "../core/result.ts";
import type { Answer, Gateway } from "../gateway/gateway.ts";
import { subquery } from "../sql/statements.ts";
import type { Input } from "./checks/step_check.ts";
import type { StepOutcome } from "./run_query.ts";
import type { CheckStep } from "./step.ts";

type Dependency = Pick<StepResult, "step" | "columns" | "rows" | "sql">;

export async function runCheck(
  { check, args }: Pick<CheckStep, "check" | "args">,
  { gateway, dependencies }: { gateway: Gateway; dependencies: Dependency[] },
): Promise<StepOutcome> {
  const queries: string[] = [];
  const answers: Answer[] = [];
  const toInput = ({ step, columns, rows, sql }: Dependency): Input => ({
    step,
    columns,
    rows,
    async query(write) {
      const query = write(`${subquery(sql ?? "")} as step`, gateway.dialect);
      const answer = await gateway.read(query);
      queries.push(query);
      answers.push(answer);
      if (answer.status === "ok") return answer;
      // The answer's reason gives a place in this query, which the user has not seen.
      const found = answer.status === "error" ? await gateway.typeFault(query) : undefined;
      const { message, hint } = found ?? { message: answer.reason, hint: answer.hint };
      throw new Failure({ code: "check-query-failed", message, hint });
    },
  });
  const ran = () => ({
    queries,
    reads: [...new Set(answers.flatMap(({ reads }) => Object.keys(reads)))],
  });
  try {
    const finding = await check.run(dependencies.map(toInput), args);
    const passed = finding.rows.length > 0 && finding.rows.every((row) => row.passed === true);
    return { status: "done", ...finding, passed, ...levelIn(args), ...ran() };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const status = answers.at(-1)?.status === "blocked" ? "blocked" : "failed";
    return { status, detail: error.problem.message, hint: error.problem.hint, ...ran() };
  }
}

function levelIn(args: unknown): { alpha?: number } {
  return isRecord(args) && typeof args.alpha === "number" ? { alpha: args.alpha } : {};
}
