/** Whether the steps that a template reads give another period's figures when its variable moves. */

import { type Diagnostic, ProjectError } from "../../../core/diagnostic.ts";
import { listed } from "../../../core/wording.ts";
import { overlaps, shifted } from "../../../prose/calendar.ts";
import { type Period, periodsIn, readPeriod } from "../../../prose/periods.ts";
import { isRanked, isVariable, type Selection } from "../../claim.ts";
import { ifAnswered } from "../../unanswered.ts";
import type { Kept, Note } from "../note.ts";
import { type Timeline, yearBefore } from "./periods.ts";

/** A year that is coded, as 0 and 1 are, cannot be counted from a variable. */
const NAMES_YEAR = /(?:^|_)(?:year|yr|fy)$/i;

export interface Steps {
  /** By step: its SQL as written, and the variables that its rows depend on. */
  steps: Map<string, { sql: string; variables: string[] }>;
  /** Steps whose figures are meant to be the same in every period. */
  fixed: string[];
}

type Given = Steps & { note: Note; timeline: Timeline };

/**
 * Throws a `ProjectError` for a step that would give this period's figures under another period's
 * name. Those that are listed instead have rows that say which periods they are of.
 */
export function stepsNotFollowing(selections: Selection[], given: Given): Kept[] {
  const { steps, fixed, note: { sources }, timeline: { name, value } } = given;
  const [kept, refused]: [Kept[], Diagnostic[]] = [[], []];
  for (const [id, alike] of Map.groupBy(selections, ({ step }) => step)) {
    const { sql = "", variables = [] } = steps.get(id) ?? {};
    const set = [
      ...periodsInSql(sql),
      ...variables.flatMap((other) => {
        const period = other !== name && readPeriod(String(sources.vars[other]));
        return period ? { text: `the variable "${other}"`, period } : [];
      }),
    ];
    const has = set.length > 0 &&
      `its SQL has ${listed([...new Set(set.map(({ text }) => text))])}`;
    const step = {
      ...given,
      set: set.map(({ period }) => period),
      follows: variables.includes(name),
    };
    const subject = `step ${id}`;
    if (!fixed.includes(id) && alike.some((selection) => isMislabelled(selection, step))) {
      refused.push({
        code: "fixed-period",
        message: `Step ${id} does not follow "${name}"${has ? `: ${has}` : ""}. ` +
          "The template would give one period's figures under another's name",
        place: sources.vocabulary.tables.get(id)!.step.place,
        hint:
          `Return the period as a column and cite by it. Or filter by {{ param('${name}') }}, with ` +
          `vars: { ${name}: ${
            JSON.stringify(value)
          } }. If the step is right as it is, add --fixed ${id}.`,
      });
    } else if (has) kept.push({ subject, reason: `${has}, which does not follow "${name}"` });
    else if (!step.follows && !alike.every((selection) => isRelative(selection, name))) {
      kept.push({ subject, reason: `some of its rows are cited or shown whatever "${name}" is` });
    }
  }
  if (refused.length > 0) throw new ProjectError(refused);
  return kept;
}

function isRelative({ where }: Pick<Selection, "where">, name: string): boolean {
  return Object.values(where).some((wanted) =>
    isRanked(wanted)
      ? isRelative({ where: wanted.where ?? {} }, name)
      : isVariable(wanted) && wanted.var === name
  );
}

/** `set` are the periods that the step's SQL fixes. It `follows` if it reads the variable. */
function isMislabelled(
  selection: Selection,
  { note, timeline, set, follows }: Given & { set: Period[]; follows: boolean },
): boolean {
  const { pick, vocabulary } = note.sources;
  const table = vocabulary.tables.get(selection.step)!;
  const held = (ifAnswered(() => pick(selection).indexes) ?? [])
    .flatMap((at) => table.rows[at]!.period ?? []);
  if (isRelative(selection, timeline.name)) {
    // Month 1 of rows that are all of one year is not next January.
    const hasOneYear = set.length > 0 ||
      Object.keys(selection.where).some((key) => NAMES_YEAR.test(key));
    return !follows && hasOneYear && held.some(({ year }) => year === undefined);
  }
  if (follows) {
    const near = [-1, 0, 1].map((offset) => shifted(timeline.period, { offset }));
    const moving = [...near, ...yearBefore(timeline.period)];
    return held.length === 0 && set.some((one) => moving.some((other) => overlaps(one, other)));
  }
  const isOneDay = held.length === 1 && held[0]!.day !== undefined &&
    timeline.period.day === undefined;
  return !isOneDay && !table.fields.some(({ period }) => period) &&
    held.every((period) => overlaps(period, timeline.period));
}

/** The periods that are written out in a step's SQL. */
function periodsInSql(sql: string): { text: string; period: Period }[] {
  const code = sql.replaceAll(/--.*|\/\*[^]*?\*\//g, "");
  return periodsIn(code).map(({ start, end, period }) => ({
    text: code.slice(start, end),
    period,
  }));
}
