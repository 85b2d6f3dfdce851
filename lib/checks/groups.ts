/** Tests that judge groups of rows: those of one table, or those of two tables side by side. */

import { showValue, type Value } from "../core/value.ts";
import { counted, showCount } from "../core/wording.ts";
import { type CommonOptions, sqlExpressions } from "./options.ts";
import { type Finding, sampleBy } from "./finding.ts";
import { countAt, type Scope, type SqlTable } from "./scope.ts";
import { comparable, type Term, termsOf } from "./comparison.ts";

export const GROUP_BY = { group_by_columns: sqlExpressions.optional() };

/** What a test asks of each group. */
interface GroupRule {
  /** The name of each aggregate that the group is judged by, and its SQL. */
  measures: Record<string, string>;
  /** Over the names of the measures and `key_0`, `key_1`…, as is `failures`. */
  offends: string;
  /** How many failures an offending group counts for. */
  failures: string;
  /** What is wrong, given how many failures there are: "id is always NULL". */
  offence(failures: number): string;
}

interface OwnGroups extends Pick<GroupRule, "measures" | "offends"> {
  /** The SQL that the measures refer to as `tested`. */
  tested: string;
  offence: string;
  options: CommonOptions & { group_by_columns?: string[] };
}

/** The failures are the rows of the offending groups or, under dbt's rules, the groups. */
export async function findInGroups(
  scope: Scope,
  { tested, measures, offends, offence, options }: OwnGroups,
): Promise<Finding> {
  const keys = termsOf(options.group_by_columns, scope.table);
  const columns = [...asKeys(keys.map(({ sql }) => sql)), `${tested} as tested`];
  const isDbt = options.rules === "dbt";
  return await judgeGroups(scope, {
    keys,
    rows: `select ${columns.join(", ")} from ${scope.from}`,
    measures: { ...measures, rows_in_group: "count(*)" },
    // `allow_empty` decides about an empty table, except that dbt judges it as any other group.
    offends: isDbt ? offends : `rows_in_group > 0 and (${offends})`,
    failures: isDbt ? "1" : "rows_in_group",
    offence: () => offence,
  });
}

interface Sides extends Omit<GroupRule, "measures"> {
  other: SqlTable;
  /** What the rows are grouped by, in the table under test and in the other. */
  keys: [here: Term, there: Term][];
}

/**
 * Counts each group as `rows_here` and `rows_there`. Unlike a join, one grouping of both tables
 * keeps a group that one of them lacks, and matches NULL with NULL.
 */
export async function findAcross(scope: Scope, { other, keys, ...rule }: Sides): Promise<Finding> {
  const { table, from, dialect } = scope;
  // An empty table's types are only defaults, so it stays out of the union.
  const hasBoth = table.rows > 0 && other.rows > 0;
  const pairs = keys.map((pair) => hasBoth ? comparable(pair, dialect) : pair.map((t) => t.sql));
  const [here, there] = [from, other.sql].map((source, side) => {
    const columns = [...asKeys(pairs.map((pair) => pair[side]!)), `${side} as side`];
    return `select ${columns.join(", ")} from ${source}`;
  });
  return await judgeGroups(scope, {
    ...rule,
    keys: keys.map(([key]) => key),
    rows: hasBoth ? `${here}\nunion all\n${there}` : table.rows > 0 ? here! : there!,
    measures: { rows_here: dialect.countIf("side = 0"), rows_there: dialect.countIf("side = 1") },
  });
}

/** Compares the row counts of two tables, whole or by `group_by_columns`. */
export function compareRowCounts(
  scope: Scope,
  { options, offends, ...rule }: Omit<GroupRule, "measures"> & {
    options: CommonOptions & { compare_model: string; group_by_columns?: string[] };
  },
): Promise<Finding> {
  const other = scope.tableNamed(options.compare_model);
  const theirs = termsOf(options.group_by_columns, other);
  const keys = termsOf(options.group_by_columns, scope.table)
    .map((ours, i): [Term, Term] => [ours, theirs[i]!]);
  // dbt sees only the groups that a join finds on both sides.
  const seen = options.rules === "dbt"
    ? ["rows_here > 0", "rows_there > 0", ...keys.map((_, i) => `key_${i} is not null`)]
    : [];
  return findAcross(scope, { ...rule, other, keys, offends: [...seen, offends].join(" and ") });
}

async function judgeGroups(
  scope: Scope,
  { keys, rows, measures, offends, ...rule }: GroupRule & { keys: Term[]; rows: string },
): Promise<Finding> {
  const aliases = keys.map((_, i) => `key_${i}`);
  const aggregates = Object.entries(measures).map(([name, sql]) => `${sql} as ${name}`);
  const offenders = [
    `from (select ${[...aliases, ...aggregates].join(", ")} from (`,
    rows,
    `) as members${keys.length > 0 ? ` group by ${aliases.join(", ")}` : ""}) as measured`,
    `where ${offends}`,
  ].join("\n");
  const totals = await scope.read(
    `select count(*) as n, cast(coalesce(sum(${rule.failures}), 0) as bigint) as f ${offenders}`,
  );
  const [groups, failures] = [countAt(totals, 0), countAt(totals, 1)];
  const offence = rule.offence(failures);
  if (groups === 0) return { failures, describe: () => offence };

  const names = [...keys.map(({ name }) => name), ...Object.keys(measures)];
  const labelled = keys.map(({ column }, i) =>
    column ? `key_${i} as ${scope.dialect.quote(column.name)}` : `key_${i}`
  );
  const sql = `select ${[...labelled, ...Object.keys(measures)].join(", ")} ${offenders}`;
  if (scope.couldReveal(sql)) return { failures, describe: () => offence, sql, sample: "withheld" };

  const order = names.map((_, i) => `${i + 1} nulls last`).join(", ");
  const sample = await sampleBy(async (limit) => {
    const { columns, rows } = await scope.read(`${sql}\norder by ${order} limit ${limit}`);
    return { columns: columns.map(({ type }, i) => ({ name: names[i]!, type })), rows };
  });
  const first = names.map((name) => sample[0]?.[name] ?? null);
  const where = keys.length > 0 ? ` for ${showGroups(first, { keys, groups })}` : "";
  return { failures, describe: () => offence + where, sql, sample };
}

/** `zone "south" and 2 more`, or less where the keys would not fit a line. */
function showGroups(first: Value[], { keys, groups }: { keys: Term[]; groups: number }): string {
  const named = keys.map(({ name }, i) => `${name} ${showValue(first[i]!)}`).join(", ");
  if (named.length > 80) return counted(groups, "group");
  return groups > 1 ? `${named} and ${showCount(groups - 1)} more` : named;
}

function asKeys(keys: string[]): string[] {
  return keys.map((sql, i) => `${sql} as key_${i}`);
}
