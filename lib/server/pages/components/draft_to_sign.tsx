import type { ReviewItem } from "../../../review/review.ts";
import type { FilledDraft } from "../../../review/draft.ts";
import { counted, listed } from "../../../core/wording.ts";
import { Badge } from "../../../report/html/components/badge.tsx";
import { PlainDraft } from "../../../report/html/components/draft.tsx";
import { Scroll } from "../../../report/html/components/scroll.tsx";
import { Sql } from "../../../report/html/components/sql.tsx";
import { claimLabel, type Label } from "../../../report/html/wording.ts";
import { describeMove } from "../../../report/sentences.ts";
import { linesOf, oneLine } from "../../../report/text.ts";

const UNCITED: Label = { text: "No source", tone: "bad" };

/** A draft as its readers will get it, and what its signer answers for. `page` is its own address. */
export function DraftToSign(
  { item, filled, page }: { item: ReviewItem; filled: FilledDraft; page: string },
) {
  const { assumptions = [], literals = [] } = item.unchecked ?? {};
  const unbacked = [
    ...assumptions.map(({ id, text }) => ({ text, as: `an assumption, claim ${id}` })),
    ...literals.map(({ text, line }) => ({ text, as: `said to state no finding, line ${line}` })),
  ];
  return (
    <div class="subject">
      <div>
        {item.moved && (
          <div class="notice caution">
            <strong>Moved since it was signed</strong>
            <ul>{item.moved.flatMap(describeMove).map((move) => <li>{oneLine(move)}</li>)}</ul>
          </div>
        )}
        {filled.missing.length > 0 && (
          <p class="notice caution">
            Its figures can be signed once the steps before it have run. Not yet filled in:{" "}
            {oneLine(listed(filled.missing))}.
          </p>
        )}
        <PlainDraft source={linesOf(filled.text).join("\n")} />
        <Verdicts filled={filled} />
        <details>
          <summary>As written, with its {counted(filled.claims.length, "claim")}</summary>
          <Sql text={item.text} />
        </details>
      </div>
      <div class={`opinion ${unbacked.length > 0 ? "caution" : "plain"}`}>
        <strong>What you sign for</strong>
        <p>
          The wording, the argument and the figures shown{unbacked.length > 0
            ? ". No data backs these:"
            : ". It has no assumption, and no number marked as a literal."}
        </p>
        {unbacked.length > 0 && (
          <ul>
            {unbacked.map(({ text, as }) => (
              <li>
                <b>{oneLine(text)}</b> <span class="muted">{oneLine(as)}</span>
              </li>
            ))}
          </ul>
        )}
        {filled.figures.length > 0 && (
          <p>
            If a figure moves, the draft needs a new signature. For a recurring note, sign the
            wording only.
          </p>
        )}
        <p class="muted">
          A figure that does not match its source holds the draft, signed or not.{" "}
          <a href={page}>Open the draft</a>
        </p>
      </div>
    </div>
  );
}

function Verdicts({ filled: { claims, uncited } }: { filled: FilledDraft }) {
  const rows = [
    ...claims.map((claim) => ({ ...claim, label: claimLabel(claim) })),
    ...uncited.map(({ text, line }) => ({ text, label: UNCITED, source: `line ${line}` })),
  ];
  if (rows.length === 0) return null;
  return (
    <Scroll label="Verdicts">
      <table class="verdicts">
        <thead>
          <tr>{["Figure", "Verdict", "Source"].map((name) => <th>{name}</th>)}</tr>
        </thead>
        <tbody>
          {rows.map(({ text, label, source }) => (
            <tr>
              <th scope="row">{oneLine(text)}</th>
              <td>
                <Badge label={label} />
              </td>
              <td class="muted">{oneLine(source)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Scroll>
  );
}
