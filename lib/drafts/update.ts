/** Rewrites the stale numbers of drafts, and has each changed draft wait for a person. */

import { resolve } from "node:path";
import { type Change, refreshDraft } from "../claims/live/refresh.ts";
import type { Place } from "../core/diagnostic.ts";
import { reasonsAboutData } from "../core/outcome.ts";
import type { SessionResult } from "../core/result.ts";
import { scalarsOf } from "../project/variables.ts";
import type { RunOptions } from "../workspace/run.ts";
import { Workspace } from "../workspace/workspace.ts";
import { awaitPerson } from "../session/approvals.ts";
import type { Session } from "../session/session.ts";
import { setJson, withClaimText } from "./claim_list.ts";
import { saveThroughLink } from "./files.ts";

export interface Update {
  session: string;
  rewritten: Rewrite[];
  /** Claims in TypeScript, which tools never edit. */
  byHand: (Change & { place: Place })[];
  /** Stale claims in a sentence whose direction has changed. */
  left: string[];
  /** The failed tests and checks for which the whole draft was left alone. */
  heldBy?: string[];
}

interface Rewrite {
  file: string;
  before: string;
  after: string;
}

/** A session pinned with `expect` is wrong on purpose, and is left as it is. */
export async function updateDrafts(options: RunOptions): Promise<Update[]> {
  const workspace = await Workspace.load(options);
  const plan = await workspace.plan(options);
  const run = await workspace.execute(plan, options);
  const updates: Update[] = [];
  for (const result of run.sessions) {
    const session = plan.sessions.sessions.find(({ name }) => name === result.name);
    if (!session || session.expected) continue;
    const update = await updateDraft(session, { result, root: plan.project.folders.project });
    if (update) updates.push(update);
  }
  return updates;
}

async function updateDraft(
  session: Session,
  { result, root }: { result: SessionResult; root: string },
): Promise<Update | undefined> {
  const { draft, name } = session;
  const recommend = session.steps.at(-1);
  if (!draft || !recommend) return;
  const evidence = {
    steps: result.steps,
    vars: scalarsOf(session.scope.vars),
    quoted: () => undefined,
  };
  const { text, changes, left } = refreshDraft(draft, evidence);
  if (changes.length === 0) {
    return left.length > 0 ? { session: name, rewritten: [], byHand: [], left } : undefined;
  }
  // The number in the draft may be the right one, and the data wrong.
  const heldBy = reasonsAboutData(result);
  if (heldBy.length > 0) return { session: name, rewritten: [], byHand: [], left: [], heldBy };

  const rewrites = new Map<string, Rewrite>();
  const rewrite = (file: string, change: (text: string) => string) => {
    const before = rewrites.get(file)?.before ??
      Deno.readTextFileSync(resolve(root, file)).replace(/^\uFEFF/, "");
    rewrites.set(file, { file, before, after: change(rewrites.get(file)?.after ?? before) });
  };
  rewrite(draft.document.file, (old) => {
    if (isJson(draft.document.file)) return setJson(old, { path: ["text"], value: text });
    return old.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
  });
  const claims = new Map(draft.claims.map((claim) => [claim.id, claim]));
  const byHand: Update["byHand"] = [];
  for (const change of changes) {
    const { place } = claims.get(change.id)!;
    if (isJson(place.file)) rewrite(place.file, (old) => withClaimText(old, change));
    else byHand.push({ ...change, place });
  }

  // First, so that no policy or earlier signature can release the new text, even after a crash.
  await awaitPerson(session.folder, {
    step: recommend.step,
    note: `Updated ${
      changes.map(({ id }) => id).join(", ")
    }. Read the words around the new numbers.`,
  });
  for (const { file, after } of rewrites.values()) {
    await saveThroughLink(resolve(root, file), after);
  }
  return { session: name, rewritten: [...rewrites.values()], byHand, left };
}

function isJson(file: string): boolean {
  return file.endsWith(".json");
}
