/** The query that a unit test is about: a model, or a step query in `models/steps/`. */

import { join } from "node:path";
import { Failure, type Place } from "../../core/diagnostic.ts";
import { findNamed, suggest } from "../../core/names.ts";
import type { TextFile } from "../../project/files.ts";
import { compileModel, type Model, selectOf } from "../../project/model.ts";
import type { Project } from "../../project/project.ts";
import { unknownVariable } from "../../project/render.ts";
import { scalarsOf, type Variables } from "../../project/variables.ts";
import { parseSql } from "../../sql/parse.ts";
import { writeLiteral } from "../../sql/spelling.ts";

export type Models = Pick<Project, "tables" | "stepFiles" | "files" | "scope">;

export interface Subject extends TextFile {
  name: string;
  /** Absent for a step query, which is never built. */
  model?: Model;
}

/** Undefined for a model that could not be loaded, which is a problem already. Throws a `Failure`. */
export function findSubject(
  name: string,
  { project, place }: { project: Models; place: Place },
): Subject | undefined {
  const table = findNamed(project.tables, name);
  if (table?.kind === "model") {
    const path = join(project.files.root, table.file);
    return { name: table.name, path, file: table.file, text: table.template, model: table };
  }
  if (!table && project.scope.tables.has(name.toLowerCase())) return;
  const step = findNamed(project.stepFiles, name);
  if (step) return { ...step, text: project.files.read(step.path)?.text ?? "" };
  const known = [...project.tables.filter(({ kind }) => kind === "model"), ...project.stepFiles];
  throw new Failure({
    code: "unknown-model",
    message: table
      ? `"${table.name}" is a source, so it has no SQL for a unit test to run`
      : `No model or step query is named "${name}"`,
    place,
    hint: suggest(name, known.map(({ name }) => name)),
  });
}

/** Its SELECT as on a first build, and the tables that this reads. Throws a `Failure`. */
export function renderSubject(
  { name, path, file, text, model }: Subject,
  { project: { scope }, vars, place }: { project: Models; vars: Variables; place: Place },
): { sql: string; inputs: readonly string[] } {
  const known = new Set(Object.keys(scope.vars));
  const all = { ...scope.vars, ...vars };
  // `var()` asks whether a name is set, which tells the names that the SQL uses.
  const watched = new Proxy(all, {
    getOwnPropertyDescriptor(target, key) {
      known.add(String(key));
      return Reflect.getOwnPropertyDescriptor(target, key);
    },
  });
  const param = (given: unknown) => {
    const [key, scalars] = [String(given), scalarsOf(all)];
    if (!Object.hasOwn(scalars, key)) throw unknownVariable(key, scalars);
    known.add(key);
    return writeLiteral(scalars[key] ?? null);
  };
  const compiled = compileModel({
    name,
    path,
    file,
    text,
    // With its config() set aside, an incremental model is rendered only for a first build.
    translateConfig: () => ({}),
    functions: model ? {} : { param },
  }, { ...scope, vars: watched });

  const stray = Object.keys(vars).find((name) => !known.has(name));
  if (stray !== undefined) {
    throw new Failure({
      code: "unknown-variable",
      message: `The test sets "${stray}", which the project does not declare nor ${name} use`,
      place,
      hint: suggest(stray, known),
    });
  }
  const sql = selectOf(compiled);
  refuseQualifiedNames(sql, { name, file });
  return { sql, inputs: compiled.dependsOn };
}

/** Given rows stand in for a bare name only. A name with a schema would read the real table. */
function refuseQualifiedNames(sql: string, { name, file }: Pick<Subject, "name" | "file">): void {
  const found = parseSql(sql).references.find(({ token, offset }) => offset !== token.offset);
  if (!found) return;
  const written = sql.slice(found.offset, found.token.offset) + found.token.text;
  throw new Failure({
    code: "invalid-unit-test",
    message: `A unit test cannot give rows for ${written}, which "${name}" reads with its schema`,
    place: { file, line: 1 },
    hint: "Read the table with ref(), source() or its bare name.",
  });
}
