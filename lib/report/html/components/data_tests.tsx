import { SIDE } from "../../../checks/unit/test.ts";
import { showPlace } from "../../../core/diagnostic.ts";
import { isFailure } from "../../../core/outcome.ts";
import type { CheckResult, RunResult, TableResult } from "../../../core/result.ts";
import { counted } from "../../../core/wording.ts";
import { tableLineage } from "../lineage.ts";
import { STATUSES } from "../wording.ts";
import { Badge } from "./badge.tsx";
import { Fold } from "./fold.tsx";
import { Graph } from "./graph.tsx";
import { Rows } from "./rows.tsx";
import { Sql } from "./sql.tsx";

export function DataTests({ run }: { run: RunResult }) {
  const { tables } = run;
  return (
    <section id="data">
      <h2>Data tests</h2>
      <TestResults run={run} />
      <Fold title="Tables" gist={`${counted(tables.length, "table")}, and what each is made from`}>
        <Graph nodes={tableLineage(tables)} />
      </Fold>
    </section>
  );
}

/** What is wrong with the data, in full, and then what passed. */
export function TestResults({ run: { tables, checks } }: { run: RunResult }) {
  const passed = checks.filter(({ status }) => status === "pass");
  const others = checks.filter(({ status }) => status !== "pass")
    .sort((a, b) => Number(isFailure(b)) - Number(isFailure(a)));
  return (
    <>
      {checks.length === 0 && <p>No data test was run.</p>}
      {tables.filter(({ status, notes }) => status !== "pass" || notes.length > 0).map(tableNote)}
      {others.map(finding)}
      {passed.length > 0 && (
        <Fold title="Passed" gist={`${passed.length} of ${counted(checks.length, "test")}`}>
          <dl class="passed">
            {passed.map(({ id, examined, message }) => (
              <>
                <dt>{id}</dt>
                <dd>{counted(examined, "row")}{message && `, ${message}`}</dd>
              </>
            ))}
          </dl>
        </Fold>
      )}
    </>
  );
}

function tableNote({ name, status, problem, notes }: TableResult) {
  return (
    <section class="finding">
      <h3>
        <Badge label={status === "pass" ? { text: "Note", tone: "plain" } : STATUSES[status]} />
        {` ${name}`}
      </h3>
      {problem && <p>{problem.message}</p>}
      {problem?.place && (
        <p>
          <code>{showPlace(problem.place)}</code>
        </p>
      )}
      {[problem?.hint, ...notes].map((text) => text && <p>{text}</p>)}
    </section>
  );
}

function finding({ id, status, message, hint, sample, failures, sql, place }: CheckResult) {
  // A unit test's sample has two rows for one that differs, and its message says what it leaves out.
  const isCut = !!sample?.length && sample.length < failures && !Object.hasOwn(sample[0]!, SIDE);
  return (
    <section class="finding">
      <h3>
        <Badge label={STATUSES[status]} /> {id}
      </h3>
      <p>{message}</p>
      {hint && <p class="muted">{hint}</p>}
      {sample?.length ? <Rows label={`Rows that fail ${id}`} rows={sample} /> : null}
      <p class="muted">
        {isCut && `Showing ${sample.length} of ${counted(failures, "row")}. `}
        The test is at {place.file}:{place.line}.
      </p>
      {sql && (
        <details>
          <summary>SQL</summary>
          <Sql text={sql} />
        </details>
      )}
    </section>
  );
}
