/** dbt's `run_results.json`, version 6, for the tools that read it. */

import manifest from "../../deno.json" with { type: "json" };
import { type Outcome, outcomesOf } from "../core/outcome.ts";
import type { RunResult } from "../core/result.ts";
import { jsonText } from "../core/save.ts";
import { describe, type RefusedRun } from "./test_case.ts";

const SCHEMA = "https://schemas.getdbt.com/dbt/run-results/v6.json";
/** The release whose file this one was checked against. Readers parse it as a version. */
const DBT_VERSION = "1.11.0";
/** The package of whatever dbt has no id for. */
const PACKAGE = "tieout";

interface Node {
  unique_id: string;
  status: string;
  message: string | null;
  failures: number | null;
}

export function renderRunResults(run: RunResult | RefusedRun): string {
  const nodes = "problems" in run
    ? run.problems.map(({ code, message }, i): Node => {
      const unique_id = `operation.${PACKAGE}.${code}.${i + 1}`;
      return { unique_id, status: "error", message, failures: null };
    })
    : outcomesOf(run).flatMap(nodeOf);
  const file = {
    metadata: {
      dbt_schema_version: SCHEMA,
      dbt_version: DBT_VERSION,
      generated_at: new Date().toISOString(),
      invocation_id: crypto.randomUUID(),
      env: { tieout_version: manifest.version },
    },
    // The schema requires timings, and a result has none.
    results: nodes.map((node) => ({
      ...node,
      timing: [],
      thread_id: "main",
      execution_time: 0,
      adapter_response: {},
      compiled: null,
      compiled_code: null,
      relation_name: null,
    })),
    elapsed_time: 0,
    args: { which: "build" },
  };
  return jsonText(file);
}

const TEST_STATUS: Record<Outcome["status"], string> = {
  pass: "pass",
  warn: "warn",
  fail: "fail",
  error: "error",
  skip: "skipped",
  expected: "pass",
};
const TABLE_STATUS = { ...TEST_STATUS, pass: "success", warn: "success", fail: "error" };

function nodeOf(outcome: Outcome): Node[] {
  const { status } = outcome;
  const { name, summary, explanation } = describe(outcome);
  const message = status === "pass" ? null : status === "skip" ? summary : explanation.message;
  if (outcome.kind === "table") {
    const { kind, unique_id = `${kind === "model" ? kind : "seed"}.${PACKAGE}.${name}` } =
      outcome.table;
    // dbt builds no source, so it has no result for one.
    if (status === "pass" && unique_id.startsWith("source.")) return [];
    return [{ unique_id, status: TABLE_STATUS[status], message, failures: null }];
  }
  const test = { status: TEST_STATUS[status], message };
  const hasRun = status !== "error" && status !== "skip";
  if (outcome.kind === "check") {
    const { unique_id = `test.${PACKAGE}.${name}`, failures } = outcome.check;
    return [{ unique_id, ...test, failures: hasRun ? failures : null }];
  }
  const mention = outcome.kind === "uncited"
    ? outcome.number
    : outcome.kind === "statement" && outcome.statement;
  const at = mention ? `.${mention.line}.${mention.column}` : "";
  const unique_id = `test.${PACKAGE}.${outcome.session.name}.${name}${at}`;
  return [{ unique_id, ...test, failures: hasRun ? Number(status === "fail") : null }];
}
