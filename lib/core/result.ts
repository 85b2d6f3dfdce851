/**
 * The one value that describes a run. Every output is a view of it, and `--format json` prints it
 * as it is, so its field names are a public contract.
 */

import type { TopLevelSpec } from "vega-lite";
import type { Diagnostic, Place } from "./diagnostic.ts";
import type { HistoryUse } from "./history.ts";
import type { Column, Row, Value } from "./value.ts";

export interface RunResult {
  version: 1;
  ok: boolean;
  tables: TableResult[];
  checks: CheckResult[];
  sessions: SessionResult[];
  /** Absent for a run of the whole project, on its own data and variables. */
  scope?: RunScope;
  /** What was selected but never reached, in a run that stopped at its first failure. */
  not_run?: { tables: string[]; checks: string[]; sessions: string[] };
  /** Absent if none of this run's figures moved with the latest load. */
  moved?: Moved;
}

/** The options that chose what a run covered and read. `ok` says nothing of the rest. */
export interface RunScope {
  select?: string[];
  exclude?: string[];
  session?: string;
  data?: string;
  vars?: Record<string, Value>;
}

export interface Moved {
  /** When a run first found the change, in UTC. */
  noticed_at: string;
  /** Row counts. */
  tables: { name: string; from: number; to: number }[];
  /** `from` and `to` are values found. `text` and `verdict` are this run's. */
  claims: (Pick<ClaimResult, "id" | "text" | "verdict"> & {
    session: string;
    from: Value;
    to: Value;
  })[];
}

export type Status = "pass" | "warn" | "fail" | "error" | "skip";

export interface TableResult {
  name: string;
  /** In a dbt project, its id in dbt's manifest. */
  unique_id?: string;
  kind: "source" | "model";
  status: Status;
  /** Null for a table that was not built. */
  rows: number | null;
  columns: Column[];
  file: string;
  depends_on: string[];
  /** Its inputs were unchanged, so it was kept from the last snapshot. */
  reused: boolean;
  /** What the reader should know, such as marks read as NULL, or why it was skipped. */
  notes: string[];
  problem?: Diagnostic;
}

export interface CheckResult {
  id: string;
  /** For one of dbt's tests, its id in dbt's manifest. */
  unique_id?: string;
  /** The table that it is declared under. */
  table: string;
  /** The other tables whose rows it reads, if any. It counts for these as for its own. */
  also_reads?: string[];
  status: Status;
  severity: "error" | "warn";
  /** The rows that the test looked at, and those that offend, whatever the threshold. */
  examined: number;
  failures: number;
  /** What was found. Empty for a pass with nothing to add. */
  message: string;
  place: Place;
  hint?: string;
  /** The query that returns the offending rows. */
  sql?: string;
  /** A few offending rows, without any hidden value. */
  sample?: Row[];
  /** Where its offending rows were saved. `truncated` if there are more than a file takes. */
  stored?: { file: string; rows: number; truncated: boolean };
  /** Its inputs were unchanged, so this is an earlier run's verdict. */
  reused: boolean;
  /** It read the clock or more than the project's tables, so its verdict may change by itself. */
  live?: boolean;
}

export interface SessionResult {
  name: string;
  steps: StepResult[];
  /** The draft's file, where the lines of `uncited`, `literals` and `set_aside` count from. */
  draft: string | null;
  /** The Markdown that was judged: the draft, with its placeholders filled in. */
  text: string | null;
  claims: ClaimResult[];
  uncited: Mention[];
  /** Numbers marked `#literal`: they state no finding. */
  literals: Mention[];
  /** Numerals that are no quantities, such as dates and identifiers. */
  set_aside: (Mention & { reason: string })[];
  /** Its findings that have no number of their own, in reading order. An older result lacks this. */
  statements?: StatementResult[];
  /** The draft's charts and tables, in reading order. */
  blocks: BlockResult[];
  /** Null for a session with no draft. */
  release: Release | null;
  /** The release's `reasons` as data, in the same order. Absent if there are none. */
  held_by?: HoldReason[];
  /** The incremental tables that its draft rests on, if there are any. */
  history?: HistoryUse[];
  /** A frozen session is not replayed: it has no steps or claims, and this decides its release. */
  frozen?: Frozen;
}

export interface Frozen {
  /** Its latest release. Null if it has none. */
  label: string | null;
  differences: Difference[];
}

/** One way in which a release is not what its receipt says. */
export interface Difference extends Diagnostic {
  /** For changed SQL: the released text, and today's. */
  diff?: { before: string; after: string };
}

/** What a step has depends on its `kind` and on its `status`. */
export type StepResult = StepBasics & StepOutput & StepOfKind & StepState;

export type StepStatus = StepState["status"];

interface StepBasics {
  step: string;
  purpose: string;
  agent: string;
  depends_on: string[];
  /** Why it has its status, in words for a person. It may be empty. */
  detail: string;
  place: Place;
  /** What an approval of this step, as it is now, must carry. */
  fingerprint: string;
}

/** Every step has these fields. They are null or empty until it runs. */
export interface StepOutput {
  /** The exact text handed to the gateway, and its hash. Null if nothing was. */
  sql: string | null;
  sql_sha256: string | null;
  /** The variables that `param()` wrote into the SQL. */
  params: Record<string, Value>;
  /** The tables that it read. */
  reads: string[];
  /** A hash of the allowed columns of each of those, whatever the order of the rows. */
  data: Record<string, string>;
  columns: Column[];
  /** Null for a step that is not done, and for one marked `rows: false`. */
  rows: StepRow[] | null;
  /** A hash of the column names and of `rows`, in any order. Null if `rows` is. */
  result_sha256: string | null;
}

/** A union in which any member may be asked for another's field, and is known not to have it. */
type OneOf<Member, All = Member> = Member extends unknown
  ? Member & { [Key in Exclude<All extends unknown ? keyof All : never, keyof Member>]?: undefined }
  : never;

type StepOfKind = OneOf<
  /** `proposed_sql` is the query as planned, rendered except for each `param()`. */
  | { kind: "query"; proposed_sql: string }
  | { kind: "check"; proposed_sql: null; check: string } & CheckOutput
  /** `rendered_fingerprint` is that of the draft's wording with its figures filled in. */
  | { kind: "recommend"; proposed_sql: null; rendered_fingerprint?: string }
>;

/** What a check step has once it has run. */
export interface CheckOutput {
  passed?: boolean;
  queries?: string[];
  /** The level of significance, for a check that has one. */
  alpha?: number;
}

export type StepState = OneOf<
  | { status: "not_reached" }
  /** `moved` comes with `figures_moved`, and `approval` with `budget_spent`. */
  | { status: "halted"; halt: HaltCode; hint?: string; moved?: MovedFigure[]; approval?: Approval }
  | { status: "rejected" | "skipped"; approval: Approval }
  | { status: "done" | "blocked" | "failed"; approval: Approval; hint?: string }
>;

/** Why a session stopped at a step. */
export const HALT_CODES = [
  "undecided",
  "invalid_record",
  "step_changed",
  "figures_missing",
  "figures_moved",
  "statements_unsigned",
  "budget_spent",
] as const;

export type HaltCode = typeof HALT_CODES[number];

/** A check's row may hold a value for each group, as `diffs` does. A claim cites `diffs.GROUP`. */
export type StepRow = Record<string, Value | Row>;

/** A live number, a table or a chart of a draft, as it was signed and as it is now. */
export interface MovedFigure {
  name: string;
  /** The number, or the rows that differ. */
  was: string[];
  now: string[];
}

export interface Approval {
  decision: "approve" | "edit" | "reject";
  /** A person's name, or `policy` under `auto_approve`. */
  reviewer: string;
  by: "reviewer" | "policy";
  note: string;
  decided_at?: string;
  /** The record carries a fingerprint, so it holds only for what was reviewed. */
  bound: boolean;
  /** For a draft: its figures were signed too. Without this, only its wording was. */
  covers_figures?: true;
  /** For a decision made through `serve`: the token was the reviewer's own, or names nobody. */
  signed_with?: "own_token" | "general_token";
}

export type Verdict = "ok" | "mismatch" | "not_run" | "no_such_row" | "not_in_text" | "assumption";

export interface ClaimResult {
  id: string;
  kind: string;
  text: string;
  verdict: Verdict;
  /** The value found, in the unit that the text is compared in. */
  actual: Value;
  /** How that was found, with the values put in: "(256 − 171) / 256 × 100". Empty if it was not. */
  formula: string;
  /** The steps that it cites, whether or not they gave an answer. */
  steps: string[];
  /** One entry for each of its references that matched, in the claim's order. */
  cells: CitedCells[];
  message: string;
  hint?: string;
  /** The right text, in the draft's format, for a mismatch that a new number or label fixes. */
  correction?: string;
  /** The kind of common mistake that reproduces the wrong number. */
  slip?: string;
  /** What the words around it were compared with. Absent unless it is a number with a cell. */
  wording?: WordingCheck[];
  /** Absent where no direction word, such as "fell", governs it. */
  direction?: "checked" | "contradicted" | "not_checked";
  /** Absent unless its number is right, and "significant" or its opposite is said of its test. */
  significance?: "checked" | "contradicted";
  /** The occurrence that decided its verdict or, with none, its declaration. */
  place: Place;
  /** Where the draft has its text, without any link around it. */
  occurrences: Mention[];
  /** For an `external` figure, whose verdict is `assumption`: where it comes from. */
  source?: string;
  /** For a `quote`: the claim that it repeats, and the verdict on it or on what that quotes. */
  quoted?: { session: string; claim: string; verdict: Verdict };
}

/** One thing that the words around a number can get right or wrong. */
export interface WordingCheck {
  aspect: "label" | "period" | "measure" | "unit";
  /** For a label: its column. */
  column?: string;
  /** `not_checked`: the words name none of the alternatives, or several. */
  outcome: "checked" | "contradicted" | "not_checked";
}

export const STATEMENT_KINDS = [
  "direction",
  "comparison",
  "rank",
  "all_or_none",
  "record",
  "streak",
  "total",
] as const;

/** Words such as "South's revenue rose", or a typed table's total, compared with the rows. */
export interface StatementResult extends Mention {
  kind: typeof STATEMENT_KINDS[number];
  /** `false` holds the draft. Only a person can sign for one that is `unresolved`. */
  verdict: "true" | "false" | "unresolved";
  /** What the rows show, or why they do not settle it. */
  message: string;
  hint?: string;
  /** The cells that were compared. A total has none: it is compared with its own table. */
  cells: CitedCells[];
}

export type ChartSpec = TopLevelSpec;

/** A fenced `chart` or `table` of a draft, drawn from the result of a step. */
export interface BlockResult {
  kind: "chart" | "table";
  step: string;
  /** Its offsets in the session's `text`, fences included. */
  start: number;
  end: number;
  place: Place;
  /** `not_run`: its step is not done. `unfit`: the result cannot be shown as the block asks. */
  status: "ok" | "not_run" | "unfit";
  message: string;
  hint?: string;
  /** Plain text, as a reader sees it, or empty. A chart's `spec` has them too. */
  title: string;
  note: string;
  /** If it is `ok`: the step's columns that it shows. It shows every row. */
  columns?: string[];
  /** For a chart that is `ok`: its Vega-Lite specification, with the data in it. */
  spec?: ChartSpec;
  /** For a table that is `ok`: its cells as plain text, formatted. */
  table?: { columns: { label: string; align: "left" | "right" }[]; rows: string[][] };
}

export interface CitedCells {
  step: string;
  /** Indexes into the step's `rows`. */
  rows: number[];
  /** The columns that were read or, for a count, those of its `where`. */
  columns: string[];
}

/** A stretch of a draft. */
export interface Mention {
  text: string;
  /** Its place in the draft's file. */
  line: number;
  column: number;
  /** Its offsets in the session's `text`, where live numbers are filled in. */
  start: number;
  end: number;
}

export interface Release {
  released: boolean;
  reasons: string[];
  /** The reasons that `expect` pins, for a session kept as a regression case. */
  expected?: string[];
}

export const HOLD_CODES = [
  "check_step",
  "claim",
  "uncited",
  "statement",
  "block",
  "test",
  "recommend_step",
  "lost_history",
  "frozen",
  "unfinished",
  "unsaved",
] as const;

/** One reason to hold a draft. Programs go by `code`; `text` is for people and for `expect`. */
export interface HoldReason {
  code: typeof HOLD_CODES[number];
  /** The step, claim, number, statement, test or table that it is about. */
  subject?: string;
  text: string;
}

/** Progress, for a caller that shows it. */
export type RunEvent =
  | { type: "waiting" | "warning"; message: string }
  /** Every second, while a file loads. */
  | { type: "loading"; source: string; bytes: number; seconds: number }
  | { type: "table"; table: TableResult }
  | { type: "check"; check: CheckResult }
  | { type: "step"; session: string; step: StepResult; seconds: number };
