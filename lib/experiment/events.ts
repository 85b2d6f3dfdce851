/** An events table as the gateway shows it: which column is which, and the events that it holds. */

import { type Diagnostic, Failure, ProjectError } from "../core/diagnostic.ts";
import { findNamed, repeatedName, suggest } from "../core/names.ts";
import { type Column, type Row, toRows } from "../core/value.ts";
import type { Dialect } from "../engines/engine.ts";
import type { Reader } from "../workspace/query.ts";

/** What each column is usually called, less any space or underscore. */
const USUAL_NAMES = {
  user: ["userid", "user", "visitorid", "customerid", "accountid", "distinctid", "anonymousid"],
  variant: ["variant", "variantname", "variantid", "variation", "arm", "group", "bucket"],
  event: ["event", "eventname", "eventtype", "action"],
};

type Role = keyof typeof USUAL_NAMES;

export type EventNames = { table: string } & Partial<Record<Role, string>>;
export type EventTable = { table: string } & Record<Role, Column>;

/** A column that is not named is found by its usual name. Throws a `ProjectError` or a `Failure`. */
export async function findEventTable(gateway: Reader, names: EventNames): Promise<EventTable> {
  const { quote } = gateway.dialect;
  const table = findNamed(gateway.tables, names.table);
  if (!table) {
    const { reason, hint } = await gateway.describe(`select 1 from ${quote(names.table)}`);
    throw new Failure({
      code: "unknown-table",
      message: `Cannot read the events in "${names.table}": ${reason}`,
      hint,
    });
  }
  const problems: Diagnostic[] = [];
  const [user, variant, event] = (["user", "variant", "event"] as const)
    .map((role) => findColumn(table, { role, name: names[role], problems }));
  if (!user || !variant || !event) throw new ProjectError(problems);
  const twice = repeatedName([user.name, variant.name, event.name]);
  if (twice === undefined) return { table: table.name, user, variant, event };
  throw new Failure({
    code: "repeated-column",
    message: `"${twice}" cannot be two of the user, the variant and the event`,
    hint: "Give --user, --variant and --event a column each.",
  });
}

function findColumn(
  { name: table, columns }: Reader["tables"][number],
  { role, name, problems }: { role: Role; name?: string; problems: Diagnostic[] },
): Column | undefined {
  const found = columns.filter((column) =>
    name === undefined
      ? USUAL_NAMES[role].includes(plainName(column.name))
      : findNamed([column], name)
  );
  if (found.length === 1) return found[0];
  const choices = (found.length > 0 ? found : columns).map(({ name }) => name);
  problems.push({
    code: "unknown-column",
    message: name === undefined
      ? `It is not clear which column of "${table}" holds the ${role}`
      : `"${table}" has no column "${name}" that the gateway allows`,
    hint: name === undefined
      ? `Name it with --${role}. ${suggest("", choices)}`
      : suggest(name, choices),
  });
}

/** A name as the lists of usual names have it. */
export function plainName(name: string): string {
  return name.toLowerCase().replaceAll(/[\s$_-]/g, "");
}

/** A cell as text without padding, and NULL if it is blank. */
export function labelSql({ name, type }: Column, { quote, asText }: Dialect): string {
  return `nullif(trim(${type === "text" ? quote(name) : asText(quote(name))}), '')`;
}

/** Gives a column's commonest labels as `name`. With `like`, those equal to it in any letter case. */
export function commonestSql(
  { table, column, most, like }: { table: string; column: Column; most: number; like?: string },
  dialect: Dialect,
): string {
  return `select name
from (select ${labelSql(column, dialect)} as name from ${dialect.quote(table)}) as named
where ${like === undefined ? "name is not null" : `lower(name) = lower(${dialect.literal(like)})`}
group by name
order by count(*) desc, name
limit ${most}`;
}

const MOST_EVENTS = 100;

/**
 * The names of the commonest events, commonest first: at most 100, and at most `max_rows`. With
 * `like`, only those that equal it in any letter case. Throws a `Failure`.
 */
export async function listEvents(
  gateway: Reader,
  { table, event, like }: Pick<EventTable, "table" | "event"> & { like?: string },
): Promise<string[]> {
  const sql = commonestSql({ table, column: event, most: MOST_EVENTS, like }, gateway.dialect);
  const rows = await readRows(gateway, { sql, canCut: true });
  return rows.map(({ name }) => String(name));
}

/** Throws a `Failure` unless the gateway answers, and in full unless `canCut`. */
export async function readRows(
  gateway: Reader,
  { sql, canCut = false }: { sql: string; canCut?: boolean },
): Promise<Row[]> {
  const answer = await gateway.read(sql);
  const { status, reason, hint } = answer;
  if (status === "ok" || status === "truncated" && canCut) return toRows(answer);
  throw new Failure({
    code: `query-${status}`,
    message: `Cannot read the events: ${reason}`,
    hint,
  });
}
