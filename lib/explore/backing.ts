/** What an outside agent's draft rests on, and whether that is data or the agent's own word. */

import { stepsShown } from "../claims/blocks/settings.ts";
import { stepsCited } from "../claims/claim.ts";
import { typedLabelsIn, typedNumberIn } from "../claims/typed.ts";
import type { Column } from "../core/value.ts";
import { clip } from "../report/text.ts";
import type { Session } from "../session/session.ts";
import type { Step } from "../session/step.ts";

/** A query as it ran, or as the gateway described it. */
interface KnownQuery {
  step: string;
  sql: string;
  columns: Column[];
  /** The names of tables. */
  reads: string[];
}

/** Those that the draft cites or shows, with their inputs. `recommend` is not among them. */
export function stepsBehind({ steps, draft }: Session): Step[] {
  const cited = new Set([
    ...draft!.claims.flatMap(stepsCited),
    ...stepsShown(draft!, []).map(({ step }) => step),
  ]);
  const inputs = steps.filter(({ step }) => cited.has(step)).flatMap(({ depends_on }) =>
    depends_on
  );
  return steps.filter(({ step }) => cited.has(step) || inputs.includes(step));
}

/** Why a number could tie out and still be made up. A saved query is the owner's, and is trusted. */
export function unbacked(session: Session, queries: KnownQuery[]): string[] {
  if (!session.draft) return [];
  const own = stepsBehind(session).filter((step) => step.kind === "query" && !step.saved)
    .map(({ step }) => step);
  const labelled = session.draft.claims.filter(({ kind }) => kind === "text").flatMap(stepsCited);
  return queries.filter(({ step }) => own.includes(step)).flatMap((query) => {
    const { step, sql, columns, reads } = query;
    if (reads.length === 0) return `step ${step} reads no table`;
    const [label] = labelled.includes(step) ? typedLabelsIn(sql) : [];
    const typed = typedNumberIn(sql, columns) ?? label;
    return typed === undefined ? [] : `step ${step} types a number: ${clip(typed, 80)}`;
  });
}
