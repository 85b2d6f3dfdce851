import type { Preview } from "../../../review/review.ts";
import { showValue } from "../../../core/value.ts";
import { oneLine } from "../../../report/text.ts";

const VERDICTS: Record<Preview["status"], string> = {
  ok: "The gateway would accept it",
  truncated: "The gateway would cut it off",
  blocked: "The gateway would block it",
  timeout: "The gateway ran out of time",
  error: "It would fail",
};

/** What the gateway says of a query that it has not run, and what that query reads. */
export function Opinion({ preview }: { preview: Preview }) {
  const { status, reason, hint, reads, columns, params } = preview;
  const tables = Object.entries(reads).map(([table, read]) => (
    <div>
      <b>{oneLine(table)}</b> {oneLine(read.join(", "))}
    </div>
  ));
  const values = Object.entries(params)
    .map(([name, value]) => <div>{oneLine(`${name} = ${showValue(value)}`)}</div>);
  const facts = {
    Reads: tables.length === 0 && status === "ok" ? ["no table"] : tables,
    Returns: columns.length > 0 ? [oneLine(columns.map(({ name }) => name).join(", "))] : [],
    Given: values,
  };
  return (
    <div class={`opinion ${status === "ok" ? "good" : "bad"}`}>
      <strong>{VERDICTS[status]}</strong>
      {reason && <p>{oneLine(reason)}</p>}
      {hint && <p class="muted">{oneLine(hint)}</p>}
      <dl>
        {Object.entries(facts).map(([name, found]) =>
          found.length > 0 && (
            <>
              <dt>{name}</dt>
              <dd>{found}</dd>
            </>
          )
        )}
      </dl>
    </div>
  );
}
