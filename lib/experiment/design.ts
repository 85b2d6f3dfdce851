/**
 * Resolves a request against the data, so that a mistake is reported before anything is written.
 */

import { Failure } from "../core/diagnostic.ts";
import { nearest, repeatedName, sameName, suggest } from "../core/names.ts";
import { showCount } from "../core/wording.ts";
import type { Reader } from "../workspace/query.ts";
import { timingText } from "./advice.ts";
import { type EventNames, findEventTable, listEvents, readRows } from "./events.ts";
import { countsSql, type Design, type Measure, type Rules } from "./steps.ts";
import { findTiming, type TimingNames } from "./timing.ts";

export interface ExperimentRequest extends EventNames, TimingNames, Omit<Rules, "expected_split"> {
  success?: string;
  control?: string;
  /** Each variant's weight, or the same for all. */
  expected_split?: Rules["expected_split"] | "even";
}

export interface ResolvedDesign {
  design: Design;
  variants: { name: string; conversions: number }[];
}

const USUAL_CONTROLS = ["control", "baseline", "original", "a"];
const MOST_VARIANTS = 20;

/** Throws a `ProjectError` or a `Failure`. */
export async function resolveDesign(
  gateway: Reader,
  request: ExperimentRequest,
): Promise<ResolvedDesign> {
  const events = await findEventTable(gateway, request);
  const success = await findSuccess(gateway, {
    ...events,
    success: request.success?.trim() ?? "",
  });
  const timing = await findTiming(gateway, { measure: { ...events, success }, names: request });
  const measure = { ...events, success, timing };
  const variants = await findVariants(gateway, measure);
  const names = variants.map(({ name }) => name);
  const { alpha, min_uplift, planned_users } = request;
  const control = findControl(request.control, names);
  const expected_split = splitOver(names, request.expected_split);
  const rules = { alpha, min_uplift, planned_users, expected_split };
  return { design: { ...measure, control, rules }, variants };
}

async function findSuccess(gateway: Reader, measure: Measure): Promise<string> {
  const { table, event, success } = measure;
  const spellings = await listEvents(gateway, { ...measure, like: success });
  if (spellings.length > 0) return spellings.includes(success) ? success : spellings[0]!;
  const real = await listEvents(gateway, measure);
  const meant = nearest(success, real);
  throw new Failure({
    code: "unknown-event",
    message: success === ""
      ? "Name the event that counts as a success, with --success"
      : `"${table}" has no event "${success}"`,
    hint: real.length === 0
      ? `Its column "${event.name}" is empty.`
      : `${meant ? `Did you mean "${meant}"? ` : ""}The commonest events are: ${real.join(", ")}.`,
  });
}

async function findVariants(
  gateway: Reader,
  measure: Measure,
): Promise<ResolvedDesign["variants"]> {
  const sql = `${countsSql(measure, gateway.dialect)} limit ${MOST_VARIANTS + 1}`;
  const variants = (await readRows(gateway, { sql }))
    .map(({ variant, conversions }) => ({
      name: String(variant),
      conversions: Number(conversions),
    }));
  const names = variants.map(({ name }) => name);
  refuseTwoSpellings(names, measure.variant.name);
  if (names.length >= 2 && names.length <= MOST_VARIANTS) return variants;
  const found = names.length > 1
    ? `more than ${showCount(MOST_VARIANTS)} variants`
    : names.map((name) => `only the variant "${name}"`)[0] ?? "no variant";
  throw new Failure({
    code: "unfit-variants",
    message: `Users of "${measure.table}" are in ${found}, not counting those seen in several${
      measure.timing ? " or never exposed" : ""
    }`,
    hint:
      `Check that "${measure.user.name}" names a user and "${measure.variant.name}" a variant, ` +
      "and that the table holds one experiment." +
      (measure.timing
        ? ` ${timingText(measure.timing)} Change that with --time or --exposure.`
        : ""),
  });
}

/** Two spellings of one variant would be judged as two, each on a part of its users. */
function refuseTwoSpellings(labels: string[], column: string): void {
  const repeated = repeatedName(labels);
  if (repeated === undefined) return;
  const spellings = labels.filter((label) => sameName(label, repeated));
  throw new Failure({
    code: "two-spellings",
    message: `"${column}" holds "${spellings.join('" and "')}", which differ only in letter case`,
    hint: "Give each variant one name, in the data or in a model over it.",
  });
}

function findControl(wanted: string | undefined, names: string[]): string {
  if (wanted !== undefined) return findVariant(wanted, names);
  const [usual] = USUAL_CONTROLS.flatMap((usual) => names.filter((name) => sameName(name, usual)));
  if (usual !== undefined) return usual;
  throw new Failure({
    code: "unknown-control",
    message: "It is not clear which variant is the control",
    hint: `Name it with --control. ${suggest("", names)}`,
  });
}

function findVariant(wanted: string, names: string[]): string {
  const found = names.find((name) => sameName(name, wanted.trim()));
  if (found !== undefined) return found;
  throw new Failure({
    code: "unknown-variant",
    message: `No user is in the variant "${wanted}" and no other`,
    hint: suggest(wanted, names),
  });
}

function splitOver(
  names: string[],
  split: ExperimentRequest["expected_split"],
): Rules["expected_split"] {
  if (split === undefined) return;
  if (split === "even") return Object.fromEntries(names.map((name) => [name, 1]));
  const weights = Object.fromEntries(
    Object.entries(split).map(([name, weight]) => [findVariant(name, names), weight]),
  );
  const missing = names.find((name) => !Object.hasOwn(weights, name));
  if (missing === undefined) return weights;
  throw new Failure({
    code: "partial-split",
    message: `The expected split gives no share to the variant "${missing}"`,
    hint: `Give one to each of: ${names.join(", ")}.`,
  });
}
