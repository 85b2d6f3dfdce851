/** One session, assembled from its folder, the checks files and the config, and found to be sound. */

import { logPath } from "../audit/log.ts";
import type { Receipt } from "../project/releases.ts";
import { stepsShown } from "../claims/blocks/settings.ts";
import { parseClaims, stepsCited } from "../claims/claim.ts";
import type { Draft } from "../claims/draft.ts";
import { liveFaults } from "../claims/live/live.ts";
import { collecting, type Diagnostic, Failure, type Place } from "../core/diagnostic.ts";
import { hashJson, sha256 } from "../core/hash.ts";
import { suggest } from "../core/names.ts";
import type { SessionSettings } from "../project/config.ts";
import type { Project } from "../project/project.ts";
import type { TemplateScope } from "../project/render.ts";
import { isUnanswered, readSessionFiles } from "../project/session_files.ts";
import type { NamedFile } from "../project/tables.ts";
import { overrideVariables, scalarsOf } from "../project/variables.ts";
import { readDocument } from "../documents/formats.ts";
import { type ApprovalRecord, readApprovals, withFirstRuns } from "./approvals.ts";
import { decide } from "./decision.ts";
import type { SessionDeclaration } from "./declaration.ts";
import { type FrozenSession, testFrozen } from "./frozen.ts";
import { impliedPlan, inputFaults, type Plan, readPlan } from "./plan_json.ts";
import { prepareStep, type Step, type StepContext } from "./step.ts";

export interface Session {
  name: string;
  folder: string;
  steps: Step[];
  /** With no plan: a step for each saved query that is cited or approved, in the order of the files. */
  savedQueries?(): Step[];
  approvals: ReadonlyMap<string, ApprovalRecord>;
  draft?: Draft;
  scope: TemplateScope;
  maxSteps: number;
  autoApprove: NonNullable<SessionSettings["auto_approve"]>;
  requireFingerprint: boolean;
  /** The reasons that it must be held for, if it is kept as a regression case. */
  expected?: string[];
  /** Agents have not finished it, so it is held whatever it has. */
  unanswered: boolean;
  /** Hashes of what its authors wrote, which a receipt binds. */
  written: Receipt["written"];
  /**
   * Set by `verify`, which compares each step and decision with a receipt. It then asks for no
   * signature or history that the release did not need when it was made.
   */
  verifying?: boolean;
  /** If so, it has no steps or draft: the queries and variables that they name may be long gone. */
  frozen?: FrozenSession;
}

const DEFAULT_MAX_STEPS = 50;

interface Loading {
  project: Project;
  declaration: SessionDeclaration | undefined;
  /** It is loaded for a replay even if it is frozen. */
  includeFrozen?: boolean;
  problems: Diagnostic[];
}

/** The session is whole only if nothing was added to `problems`. */
export async function loadSession(
  { name, folder }: { name: string; folder: string },
  { project, declaration, includeFrozen, problems }: Loading,
): Promise<Session | undefined> {
  const found = await readSessionFiles(folder, { files: project.files, problems });
  if (!found || declaration?.valid === false) return;
  const { sessions: shared, locale } = project.settings;
  const defaults = { ...project.settings.vars, ...declaration?.vars };
  const vars = overrideVariables(defaults, { overrides: project.overrides, problems });
  const scope = { ...project.scope, vars };

  const declaredClaims = [...declaration?.claims ?? [], ...found.claims];
  const written = {
    draft: sha256(found.draft?.text ?? ""),
    claims: hashJson(declaredClaims.map(({ value }) => value)),
    plan: hashJson(found.plan?.value ?? null),
    approvals: sha256(found.approvals?.text ?? ""),
  };
  const basics = {
    name,
    folder,
    scope,
    written,
    maxSteps: declaration?.max_steps ?? shared.max_steps ?? DEFAULT_MAX_STEPS,
    autoApprove: declaration?.auto_approve ?? shared.auto_approve ?? [],
    requireFingerprint: declaration?.require_fingerprint ?? shared.require_fingerprint ?? false,
    expected: declaration?.expect?.reasons,
    unanswered: isUnanswered(folder),
  };
  if (declaration?.frozen && !includeFrozen) {
    const frozen = await testFrozen(basics, project.files);
    return { ...basics, steps: [], approvals: new Map(), frozen };
  }

  const before = problems.length;
  const document = await collecting(problems, () => found.draft && readDocument(found.draft));
  if (problems.length > before) return;

  const claims = parseClaims(declaredClaims, { problems, vars: scalarsOf(vars) });
  const draft = document && { document, text: document.text, claims, locale };
  // A claim that could not be read has been reported, and its placeholder need not be too.
  if (draft && claims.length === declaredClaims.length) {
    problems.push(...liveFaults(draft, scalarsOf(vars)));
  }
  if (!draft && !found.plan && basics.unanswered) {
    problems.push({
      code: "unanswered-question",
      message:
        `The session "${name}" has no steps: its question was declined, or is not yet planned`,
      hint: `See which with "tieout ask --resume ${name}". To drop it, delete its folder.`,
    });
    return;
  }
  if (!draft && (!found.plan || declaredClaims.length > 0 || declaration?.expect)) {
    problems.push({
      code: "no-draft",
      message: `The session "${name}" has no draft${found.plan ? " to judge" : " and no plan"}`,
      place: declaredClaims[0]?.placeOf() ?? declaration?.placeOf("session"),
      hint: `Write ${project.files.name(folder)}/draft.md.`,
    });
    return;
  }

  const saved = project.stepFiles.map((file) => file.name);
  const citations = [
    ...claims.flatMap((claim) =>
      stepsCited(claim).map((step) => ({ by: `Claim ${claim.id}`, step, place: claim.place }))
    ),
    ...(draft ? stepsShown(draft, problems) : [])
      .map(({ kind, step, place }) => ({ by: `The ${kind}`, step, place })),
  ];
  const cited = new Set(citations.map(({ step }) => step));
  const plan = found.plan
    ? readPlan(found.plan, { hasDraft: draft !== undefined, problems })
    : impliedPlan(project.stepFiles.filter((query) => cited.has(query.name)), {
      place: { file: document?.file ?? name, line: 1 },
      problems,
    });
  if (!plan) return;
  problems.push(
    ...citations.flatMap((citation) =>
      citationFaults(citation, { plan, saved: found.plan ? undefined : saved })
    ),
  );
  problems.push(...inputFaults(plan));

  const context = {
    project,
    scope,
    problems,
    draft: { text: document?.text ?? "", claims: declaredClaims.map(({ value }) => value) },
    defaultsFor: (check: string) => ({
      ...shared.check_defaults?.[check],
      ...declaration?.check_defaults?.[check],
    }),
  };
  const steps: Step[] = [];
  for (const planned of plan.steps) {
    const step = await collecting(problems, () => prepareStep(planned, context));
    if (step) steps.push(step);
  }
  const ids = found.plan ? plan.ids : [...saved, ...plan.ids];
  const approvals = await collecting(
    problems,
    () => found.approvals && readApprovals(found.approvals, { ids, problems }),
  );
  const session = {
    ...basics,
    steps,
    approvals: await withFirstRuns(approvals ?? new Map(), logPath(project.folders.out, name)),
    draft,
  };
  if (found.plan) return session;
  const savedQueries = () =>
    project.stepFiles.flatMap((file) => {
      if (cited.has(file.name)) return steps.filter(({ step }) => step === file.name);
      const step = uncitedStep(file, context);
      return step && "approval" in decide(step, session) ? [step] : [];
    });
  return { ...session, savedQueries };
}

/** Undefined if it cannot be a step. That is no fault of a draft that does not cite it. */
function uncitedStep(file: NamedFile, context: StepContext): Step | undefined {
  const plan = impliedPlan([file], { place: { file: file.file, line: 1 }, problems: [] });
  try {
    return plan && prepareStep(plan.steps[0]!, context);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
  }
}

/** `saved` lists the files in `models/steps/`, for a session whose plan is implied. */
function citationFaults(
  { by, step: id, place }: { by: string; step: string; place: Place },
  { plan, saved }: { plan: Plan; saved?: string[] },
): Diagnostic[] {
  const fault = (why: string, hint: string) => [
    { code: "invalid-citation", message: `${by} cites "${id}", ${why}`, place, hint },
  ];
  if (!plan.ids.includes(id)) {
    const kind = saved ? "file in models/steps/" : "step of the plan";
    return fault(`which is no ${kind}`, suggest(id, saved ?? plan.ids));
  }
  const step = plan.steps.find(({ step }) => step === id);
  const hasNoRows = step?.kind === "recommend" || step?.kind === "query" && !step.rows;
  return hasNoRows
    ? fault("whose rows are not fetched", "Cite a query with rows, or a check.")
    : [];
}
