import { sessionLineage } from "../lineage.ts";
import type { Scope } from "../scope.ts";
import { AuditTable } from "./audit_table.tsx";
import { ClaimTable } from "./claim_table.tsx";
import { Decision } from "./decision.tsx";
import { Draft } from "./draft.tsx";
import { Evidence } from "./evidence.tsx";
import { Fold } from "./fold.tsx";
import { Graph } from "./graph.tsx";
import { Unchecked } from "./unchecked.tsx";

/** The decision, then the draft, then the workings. A frozen session has only a decision. */
export function Session({ scope }: { scope: Scope }) {
  const { id, session, run } = scope;
  if (session.frozen) {
    return (
      <section class="session" id={id} aria-label={session.name}>
        <h2>{session.name}</h2>
        <Decision scope={scope} />
      </section>
    );
  }
  return (
    <section class="session" id={id} aria-label={session.name}>
      <Decision scope={scope} />
      <Draft scope={scope} />
      <h2>
        How this was checked <span class="muted">{session.name}</span>
      </h2>
      {scope.excerpts && (
        <p class="muted">
          This page holds only the cells that the text cites or shows. Other rows and columns were
          left out, as was what the data tests found.
        </p>
      )}
      <ClaimTable scope={scope} />
      <Unchecked session={session} />
      <AuditTable session={session} />
      <Fold title="Lineage" gist="From the source files to the figures">
        <Graph nodes={sessionLineage(session, run.tables)} />
      </Fold>
      {session.claims.map((claim) => <Evidence scope={scope} claim={claim} />)}
    </section>
  );
}
