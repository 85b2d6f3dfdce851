/** `known`: offenders that a team has accepted, by their keys, so that only new ones count. */

import { findNamed } from "../core/names.ts";
import { type Column, showValue } from "../core/value.ts";
import { counted, listed, showCount } from "../core/wording.ts";
import { literalFor } from "./comparison.ts";
import type { KnownKey } from "./options.ts";
import { type Finding, firstRows } from "./finding.ts";
import { columnNamed, type Scope, type SqlColumn } from "./scope.ts";

interface Known {
  known: KnownKey[];
  scope: Scope;
}

/** Takes the known offenders out of a finding whose `sql` returns the offending rows. */
export async function withoutKnownOffenders(
  finding: Finding,
  { known, scope }: Known,
): Promise<Finding> {
  if (finding.failures === 0) {
    const keys = namesOf(known).map(scope.dialect.quote).join(", ");
    const isSecret = scope.couldReveal(finding.sql ?? `select ${keys} from ${scope.table.sql}`);
    return { ...finding, notes: knownNotes({ excused: 0, stale: known, isSecret }) };
  }

  const offenders = `(\n${finding.sql}\n) as offenders`;
  const { columns } = await scope.read(`select * from ${offenders} limit 1`);
  const shown = Array.isArray(finding.sample) ? Object.keys(finding.sample[0] ?? {}) : [];
  const keys = namesOf(known).map((name) => keyColumn(name, { columns, shown, scope }));
  const isSecret = keys.some(({ sensitive }) => sensitive);
  const place = placeAmong(known, { keys, scope });

  const { rows } = await scope.read(
    `select place, count(*) as n from (select ${place} as place from ${offenders}) as placed\n` +
      "group by place",
  );
  const counts = new Map(rows.map(([place, n]) => [place, Number(n)]));
  const failures = counts.get(null) ?? 0;
  const excused = counts.values().reduce((sum, n) => sum + n, 0) - failures;
  const notes = knownNotes({ excused, stale: known.filter((_, i) => !counts.has(i)), isSecret });
  if (excused === 0) return { ...finding, notes };

  const fresh = `from ${offenders} where ${place} is null`;
  const sample = failures > 0 && shown.length > 0
    ? await firstRows(`select ${shown.map(scope.dialect.quote).join(", ")} ${fresh}`, { scope })
    : finding.sample;
  return {
    failures,
    describe: (examined) => `${finding.describe(examined)}, ${showCount(failures)} of them new`,
    skipped: finding.skipped,
    notes,
    sample,
    ...!isSecret && { sql: `select * ${fresh}` },
  };
}

/** Says how many offenders were let through, and which keys can be taken off the list. */
export function knownNotes(
  { excused, stale, isSecret }: { excused: number; stale: KnownKey[]; isSecret: boolean },
): string[] {
  const notes = excused > 0 ? [`let through ${counted(excused, "known offender")}`] : [];
  if (stale.length === 0) return notes;
  const verb = stale.length === 1 ? "offends" : "offend";
  const which = isSecret ? "" : `: ${listed(stale.map(showKey))}`;
  return [...notes, `${counted(stale.length, "known key")} no longer ${verb}${which}`];
}

function namesOf(known: KnownKey[]): string[] {
  return Object.keys(known[0] ?? {});
}

function showKey(key: KnownKey): string {
  return Object.entries(key).map(([name, value]) => `${name} ${showValue(value)}`).join(" and ");
}

/** A column that the sample leaves out is taken to be hidden. */
function keyColumn(
  name: string,
  { columns, shown, scope }: { columns: Column[]; shown: string[]; scope: Scope },
): SqlColumn {
  const message = `"known" names the column "${name}", which the offending rows do not have`;
  const column = columnNamed(name, { columns, message });
  const sensitive = !findNamed(shown.map((name) => ({ name })), name);
  return { name, type: column.type, sql: scope.dialect.quote(column.name), sensitive };
}

/** SQL for the position of a row's key in the list, which is NULL for a new offender. */
function placeAmong(
  known: KnownKey[],
  { keys, scope: { dialect } }: { keys: SqlColumn[]; scope: Scope },
): string {
  const cases = known.map((key, i) => {
    const matches = keys.map((column) => {
      const value = key[column.name] ?? null;
      const test = value === null ? "is null" : `= ${literalFor(value, { column, dialect })}`;
      return `${column.sql} ${test}`;
    });
    return `when ${matches.join(" and ")} then ${i}`;
  });
  return `case ${cases.join(" ")} end`;
}
