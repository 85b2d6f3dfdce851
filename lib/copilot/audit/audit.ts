/**
 * Looks for the signs of a wrong query in the steps of an approved run: empty results, typed
 * numbers, ignored columns and joins that repeat rows (`aggregates.ts`). `untested.ts` does the
 * same for a draft that claims a difference which no step tests.
 */

import { typedLabelsIn, typedNumberIn } from "../../claims/typed.ts";
import { findNamed } from "../../core/names.ts";
import type { StepResult } from "../../core/result.ts";
import { isNumeric } from "../../core/value.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import { namesIn } from "../../sql/reads.ts";
import { clip, spokenName, termsIn } from "../prompt_text.ts";
import type { Finding } from "../outcome.ts";
import { aggregatesIn, multiplyingJoin, type Repeats } from "./aggregates.ts";

interface Audit {
  question: string;
  tables: Gateway["tables"];
  repeats: Repeats;
}

type Problem = Omit<Finding, "step">;

/** Names that a question uses as plain words more often than it means a column. */
const EVERYDAY =
  /^(id|name|date|time|day|week|month|year|count|number|total|value|data|at|to|from)$/i;

export async function auditSteps(steps: readonly StepResult[], audit: Audit): Promise<Finding[]> {
  const queries = steps.filter(({ kind }) => kind === "query");
  const findings: Finding[] = [];
  for (const query of queries) {
    for await (const problem of problemsOf(query, audit)) {
      findings.push({ step: query.step, ...problem });
    }
  }
  // Asked of the plan as a whole, since each query may answer a part of the question.
  const done = queries.filter(({ status }) => status === "done");
  if (!done[0] || findings.some(({ code }) => code === "not-run")) return findings;
  const { step } = done[0];
  const problems = [...missingNumber(done, audit), ...ignoredColumns(done, audit)];
  return [...findings, ...problems.map((problem) => ({ step, ...problem }))];
}

/** An engine may know a computed column's type only from its values. */
function missingNumber(done: StepResult[], { question }: Audit): Problem[] {
  const hasNoNumbers = ({ columns, rows }: StepResult) =>
    columns.every(({ name, type }) => !isNumeric(type) && rows?.some((row) => row[name] !== null));
  return /\bhow (many|much)\b/i.test(question) && done.every(hasNoNumbers)
    ? [{ code: "wrong-type", message: "The question asks for a number, and no column is one." }]
    : [];
}

async function* problemsOf(query: StepResult, audit: Audit): AsyncGenerator<Problem> {
  const { status, detail, hint = "", rows, columns, reads } = query;
  if (status === "failed" || status === "blocked") {
    yield { code: "not-run", message: `It did not run: ${detail}. ${hint}`.trim() };
  }
  if (status !== "done") return;
  if (rows?.length === 0) {
    yield { code: "no-rows", message: "It returned no rows. Check the values in its filters." };
  }
  for (const { name } of rows?.length ? columns : []) {
    if (rows?.every((row) => row[name] === null)) {
      yield { code: "all-null", message: `${name} is NULL in every row.` };
    }
  }
  if (isAllZero(query)) {
    const message = "Every number it returned is 0. Check the values and types in its filters, " +
      "and that no whole numbers are divided.";
    yield { code: "all-zero", message };
  }
  yield* typedValues(query);
  const sql = query.sql ?? "";
  const read = audit.tables.filter(({ name }) => reads.includes(name)).flatMap((t) => t.columns);
  for (const { name, columns: [column], isBare } of aggregatesIn(sql)) {
    const types = read.flatMap((found) => findNamed([found], column?.name ?? "")?.type ?? []);
    const isWrong = types.length > 0 && !types.some((t) => isNumeric(t) || t === "boolean");
    if (name !== "count" && isBare && isWrong) {
      const [type] = types;
      const message = `It takes the ${name} of ${column?.name}, which is ${type} and not a number.`;
      yield { code: "wrong-type", message };
    }
  }
  const message = await multiplyingJoin(sql, audit);
  if (message) yield { code: "multiplied-rows", message };
}

/** Where a filter matches nothing, a count gives 0 and not an empty result. */
function isAllZero({ rows }: StepResult): boolean {
  const numbers = (rows ?? []).flatMap(Object.values).filter((cell) => typeof cell === "number");
  return numbers.length > 0 && numbers.every((number) => number === 0);
}

function typedValues({ sql, columns, rows }: StepResult): Problem[] {
  const typed = typedNumberIn(sql ?? "", columns);
  if (typed !== undefined) {
    const message = `It types a number instead of computing it from the data: ${clip(typed, 80)}.`;
    return [{ code: "typed-number", message }];
  }
  const cells = (rows ?? []).flatMap(Object.values).filter((cell) => typeof cell === "string");
  const label = typedLabelsIn(sql ?? "").find((one) => cells.some((cell) => cell.includes(one)));
  if (label === undefined) return [];
  const message = `Its label "${clip(label, 80)}" has a number that is not from the data.`;
  return [{ code: "typed-label", message }];
}

function ignoredColumns(done: StepResult[], { question, tables }: Audit): Problem[] {
  const used = done.flatMap(({ sql }) => [...namesIn(sql ?? "")]);
  const reads = done.flatMap(({ reads }) => reads);
  const byName = Map.groupBy(
    tables.flatMap(({ name: table, columns }) => columns.map(({ name }) => ({ table, name }))),
    ({ name }) => name.toLowerCase(),
  );
  // A column of a table that was not read is meant only if no other table has its name.
  const candidates = [...byName.values()].flatMap((columns) =>
    columns.find(({ table }) => columns.length === 1 || reads.includes(table)) ?? []
  ).filter(({ table, name }) =>
    !EVERYDAY.test(name) && !(used.includes("*") && reads.includes(table)) &&
    !used.some((word) => word.includes(name.toLowerCase()))
  );
  const spoken = candidates.map(({ table, name }) => [spokenName(name), `${table}.${name}`]);
  return Object.values(termsIn(question, Object.fromEntries(spoken))).map((column) => ({
    code: "ignored-column",
    message: `The question names ${column}, which no query uses.`,
  }));
}
