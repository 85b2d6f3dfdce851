import type { BlockResult } from "../../../core/result.ts";
import type { Scope } from "../scope.ts";
import { Figure } from "./figure.tsx";
import { Scroll } from "./scroll.tsx";
import { Source } from "./source.tsx";

/** A chart or table drawn from a step, or the reason that it could not be. */
export function Block({ scope, block }: { scope: Scope; block: BlockResult }) {
  const { kind, status, message, title, note, table } = block;
  if (status !== "ok") return <p class="notice bad">This {kind} could not be drawn: {message}</p>;
  const { steps, claims } = scope.session;
  const step = steps.find(({ step }) => step === block.step);
  const chart = scope.charts.get(block);
  const label = title || `A ${kind} of step ${block.step}`;
  const captioned = claims.filter(({ occurrences }) =>
    occurrences.some(({ start }) => start >= block.start && start < block.end)
  );
  return (
    <figure>
      {table && title && <figcaption>{title}</figcaption>}
      <Scroll label={label}>
        {chart && <img src={chart} alt={[label, note].filter(Boolean).join(". ")} />}
        {table && (
          <table>
            <thead>
              <tr>{table.columns.map(({ label, align }) => <th class={align}>{label}</th>)}</tr>
            </thead>
            <tbody>
              {table.rows.map((row) => (
                <tr>{row.map((cell, i) => <td class={table.columns[i]?.align}>{cell}</td>)}</tr>
              ))}
            </tbody>
          </table>
        )}
      </Scroll>
      {table && note && <p class="muted">{note}</p>}
      {captioned.length > 0 && (
        <p class="muted">
          Figures in the caption:
          {captioned.map((
            claim,
            i,
          ) => [i > 0 ? " · " : " ", <Figure scope={scope} claim={claim} text={claim.text} />])}
        </p>
      )}
      {step && (
        <details>
          <summary>Source of this {kind}</summary>
          <Source scope={scope} of={block} step={step} />
        </details>
      )}
    </figure>
  );
}
