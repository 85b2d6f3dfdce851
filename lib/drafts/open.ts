/** Replays a session, and gathers all that it takes to judge other texts without running a query. */

import { basename } from "node:path";
import type { Quotable } from "../claims/draft.ts";
import type { Diagnostic, Place } from "../core/diagnostic.ts";
import type { RunResult, SessionResult, StepResult } from "../core/result.ts";
import type { Value } from "../core/value.ts";
import { ProjectFiles } from "../project/files.ts";
import { resolveFolders } from "../project/folders.ts";
import { sourcePaths } from "../project/inputs.ts";
import type { ProjectOptions } from "../project/project.ts";
import { scalarsOf } from "../project/variables.ts";
import { execute, prepare, type Prepared } from "../workspace/run.ts";
import { quotableClaims } from "../session/quotes.ts";
import type { Session } from "../session/session.ts";
import { chosenSession } from "../workspace/open_session.ts";
import { knownProblems } from "../workspace/problems.ts";
import { type ReviewItem, toItem } from "../review/review.ts";
import { readDraft, type SavedDraft } from "./files.ts";
import { type Watch, watch } from "../workspace/watch.ts";

export interface OpenDraft {
  name: string;
  saved: SavedDraft;
  checked_at: string;
  /** Null if there are `problems`. */
  replay: DraftReplay | null;
  problems: readonly Diagnostic[];
  watches: Watch[];
}

export interface DraftReplay {
  /** Of the saved draft, as `check` would give it. */
  result: SessionResult;
  /** With no sessions. */
  run: RunResult;
  /** The recommend step, to sign. */
  signature?: ReviewItem;
  /** With no plan: the approved saved queries that the draft does not cite yet. */
  spare: StepResult[];
  /** The claims that an edit cannot change, as written. */
  fixed: { value: unknown; place: Place }[];
  /** The claims of the sessions that it quotes. */
  quotable: { session: string; claims: Quotable[] }[];
  vars: Record<string, Value>;
  locale?: string;
  unanswered: boolean;
}

/** A wrong project is an outcome, as an edit may mend it. Throws a `Failure` as `readDraft` does. */
export async function openDraft(folder: string, options: ProjectOptions): Promise<OpenDraft> {
  // Each watch is set before what it covers is read, so that no change can slip between the two.
  const watches = [watch({ sessions: [folder], sources: [] }, options)];
  const files = new ProjectFiles(resolveFolders(options).project);
  const saved = readDraft(folder, files);
  const opened = { name: basename(folder), saved, checked_at: new Date().toISOString(), watches };
  try {
    const prepared = await prepare({ ...options, session: folder });
    watches.push(watch({
      sessions: prepared.sessions.sessions.map(({ folder }) => folder),
      sources: sourcePaths(prepared.project.tables),
    }, options));
    const replay = await replayOf(prepared, { options, editable: saved.files.claims });
    if (readDraft(folder, files).version !== saved.version) return openDraft(folder, options);
    return { ...opened, replay, problems: [] };
  } catch (error) {
    const problems = knownProblems(error);
    if (!problems) throw error;
    return { ...opened, replay: null, problems };
  }
}

async function replayOf(
  prepared: Prepared,
  { options, editable }: { options: ProjectOptions; editable: string },
): Promise<DraftReplay> {
  // A session comes after those that it quotes.
  const { sessions } = prepared.sessions;
  const names = sessions.map(({ name }) => name);
  const run = await execute({ ...prepared, sessions: { sessions, names } }, {
    ...options,
    viewing: true,
  });
  const session = sessions.at(-1)!;
  const recommend = session.steps.find(({ kind }) => kind === "recommend");
  const written = recommend && "claims" in recommend.proposal ? recommend.proposal.claims : [];
  const claims = session.draft?.claims.map(({ place }, i) => ({ value: written[i], place })) ?? [];
  return {
    result: run.sessions.at(-1)!,
    run: { ...run, sessions: [] },
    signature: recommend && toItem(recommend, session, run.sessions.at(-1)),
    spare: await spareSteps(session, options),
    fixed: claims.filter(({ place }) => place.file !== editable),
    quotable: sessions.slice(0, -1).map((quoted, i) => ({
      session: quoted.name,
      claims: quotableClaims(quoted, run.sessions[i]!),
    })),
    vars: scalarsOf(session.scope.vars),
    locale: prepared.project.settings.locale,
    unanswered: session.unanswered,
  };
}

/** They run apart from the session, whose outcome they must not change. */
async function spareSteps(session: Session, options: ProjectOptions): Promise<StepResult[]> {
  const isSpare = ({ step }: { step: string }) => !session.steps.some((own) => own.step === step);
  // A saved query that does not render is none of this draft's business.
  const prepared = await prepare({ ...options, session: session.folder, everySavedQuery: true })
    .catch((error) => knownProblems(error) ? undefined : Promise.reject(error));
  if (!prepared) return [];
  const steps = chosenSession(prepared).steps.filter(isSpare);
  if (steps.length === 0) return [];
  const sessions = { names: [session.name], sessions: [{ ...session, steps, draft: undefined }] };
  const run = await execute({ ...prepared, sessions }, { ...options, viewing: true });
  return run.sessions[0]!.steps;
}
