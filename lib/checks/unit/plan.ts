/** From a written unit test to a check. What needs no column's name or type is found here. */

import { type Declared, validate } from "../../core/declared.ts";
import { type Diagnostic, Failure } from "../../core/diagnostic.ts";
import { sameName, suggest } from "../../core/names.ts";
import type { Check } from "../plan.ts";
import { UNIT_TEST } from "./schema.ts";
import { type Models, renderSubject, type Subject } from "./subject.ts";
import { type UnitCase, unitTest } from "./test.ts";

interface Planning {
  subject: Subject;
  project: Models;
  problems: Diagnostic[];
}

/** Throws a `Failure`, or adds to `problems`. */
export function planUnitTest(
  entry: Declared,
  { subject, project, problems }: Planning,
): Check | undefined {
  const parsed = validate(entry, { schema: UNIT_TEST, subject: "unit test", problems });
  if (!parsed) return;
  const { name, severity, tags, vars, expect, tolerance } = parsed;
  const { sql, inputs } = renderSubject(subject, { project, vars, place: entry.placeOf("vars") });
  const refuse = (problem: Omit<Diagnostic, "code">) =>
    new Failure({ code: "invalid-unit-test", ...problem });

  const written = Object.keys(parsed.given);
  // A table that only later builds or other variables would read may have rows too.
  const possible = [...inputs, ...subject.model?.dependsOn ?? []];
  const stray = written.find((name) => !possible.some((input) => sameName(input, name)));
  if (stray !== undefined) {
    const message = `"${stray}" is no input of ${subject.name}`;
    throw refuse({ message, place: entry.placeOf("given", stray), hint: suggest(stray, possible) });
  }
  const rowsOf = (input: string) =>
    Object.entries(parsed.given).find(([name]) => sameName(name, input))?.[1];
  const missing = inputs.filter((input) => !rowsOf(input));
  if (missing.length > 0) {
    throw refuse({
      message: `The test gives no rows for ${missing.join(", ")}, which ${subject.name} reads`,
      place: entry.placeOf("given"),
      hint: 'A unit test reads no real rows. List every input under "given", with [] for no rows.',
    });
  }

  // A step query's test stands under a table that it reads, and so holds the drafts that rest on it.
  const reads = [...subject.model ? [subject.name] : [], ...inputs];
  const [table] = reads;
  const place = entry.placeOf();
  if (table === undefined) {
    const message = `The step query ${subject.name} reads no table, so there are no rows to give`;
    throw refuse({ message, place, hint: "Test its result with a check step." });
  }
  const given = inputs.map((input) => ({ input, rows: rowsOf(input) ?? [] }));
  const unit: UnitCase = { subject: subject.name, sql, given, expect, tolerance };
  const options = { name, severity, tags, allow_empty: true, unit };
  const [id, runsModel] = [`${subject.name}.${name}`, !!subject.model];
  return { id, table, severity, place, reads, runsModel, test: unitTest, options };
}
