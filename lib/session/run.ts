/** Replays sessions: their steps, then the verdicts on each draft, then its release. */

import type { Build } from "../build/build.ts";
import type { Draft, Evidence, Quotable } from "../claims/draft.ts";
import { judgeDraft } from "../claims/judge.ts";
import type { Frozen, SessionResult, StepResult } from "../core/result.ts";
import type { Node } from "../project/graph.ts";
import type { Project } from "../project/project.ts";
import { scalarsOf } from "../project/variables.ts";
import { figuresOf } from "./figures.ts";
import { withHistory } from "./history.ts";
import { KeptRows, runSteps, type StepOptions } from "./run_steps.ts";
import type { SessionSelection } from "./load.ts";
import { quotableClaims } from "./quotes.ts";
import { decideRelease, type TestStanding } from "./release.ts";
import type { Session } from "./session.ts";

interface Replay extends StepOptions {
  tests: readonly TestStanding[];
  tables: readonly Node[];
  /** Without it, no draft is held for lost history. */
  built?: { project: Project; snapshot: Build };
  /** No session is replayed after one for which this holds. */
  stopsAt?(result: SessionResult): boolean;
}

export async function runSessions(
  { names, sessions }: SessionSelection,
  replay: Replay,
): Promise<SessionResult[]> {
  const results = new Map<string, SessionResult>();
  const quotable = new Map<string, readonly Quotable[]>();
  const kept = new KeptRows();
  const { built, gateway } = replay;
  for (const session of sessions) {
    const { name, frozen } = session;
    const judged = frozen
      ? frozenResult(session, frozen)
      : await runSession(session, { ...replay, quotable, kept });
    const result = built && gateway
      ? await withHistory(judged, { ...built, gateway, session, earlier: results })
      : judged;
    results.set(name, result);
    quotable.set(name, quotableClaims(session, result));
    if (names.includes(name) && replay.stopsAt?.(result)) break;
  }
  return names.flatMap((name) => results.get(name) ?? []);
}

async function runSession(
  session: Session,
  replay: Replay & { quotable: ReadonlyMap<string, readonly Quotable[]> },
): Promise<SessionResult> {
  const { draft } = session;
  const vars = scalarsOf(session.scope.vars);
  const evidenceOf = (steps: readonly StepResult[]): Evidence => ({
    steps,
    vars,
    quoted: (other, id) => replay.quotable.get(other)?.find((claim) => claim.id === id),
  });
  // The recommend step is decided on the draft as filled in, which is then not judged again.
  let verdicts: Verdicts | undefined;
  const fillDraft = draft && ((steps: readonly StepResult[]) => {
    verdicts = verdictsOn(draft, evidenceOf(steps));
    return figuresOf(draft, { ...verdicts, steps, vars });
  });
  const steps = await runSteps(session, { ...replay, fillDraft });
  return judgeSession(session, { ...replay, evidence: evidenceOf(steps), verdicts });
}

/** The verdicts and the release decision, from steps that have run. */
export function judgeSession(
  session: Pick<Session, "name" | "draft" | "expected" | "unanswered">,
  { evidence, verdicts, ...tested }:
    & Pick<Replay, "tests" | "tables">
    & { evidence: Evidence; verdicts?: Verdicts },
): SessionResult {
  const { name, draft, expected, unanswered } = session;
  const steps = [...evidence.steps];
  const unfinished = unanswered && { released: false, reasons: ["the answer is not finished"] };
  if (!draft) return { ...unjudged(name), steps, release: unfinished || null };
  const judged = verdicts ?? verdictsOn(draft, evidence);
  const decision = unfinished || decideRelease({ steps, ...judged }, tested);
  const release = { ...decision, ...expected && { expected } };
  return { name, steps, draft: draft.document.file, ...judged, release };
}

type Verdicts = ReturnType<typeof verdictsOn>;

function verdictsOn(draft: Draft, evidence: Evidence) {
  const { filled, ...judged } = judgeDraft(draft, evidence);
  return { text: filled.document.text, ...judged };
}

function frozenResult({ name, expected }: Session, { label, differences }: Frozen): SessionResult {
  const reasons = differences.map(({ message }) => message);
  const release = { released: reasons.length === 0, reasons, ...expected && { expected } };
  return { ...unjudged(name), release, frozen: { label, differences } };
}

function unjudged(name: string): SessionResult {
  return {
    name,
    steps: [],
    draft: null,
    text: null,
    claims: [],
    uncited: [],
    literals: [],
    set_aside: [],
    blocks: [],
    release: null,
  };
}
