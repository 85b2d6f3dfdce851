/**
 * What a statement reads and calls, as the server itself resolves it. The statement is made into a
 * view, whose stored parse tree names every table, column, function and type by number. Nothing is
 * planned or run, and the view is rolled back.
 */

import { quoteName } from "../../sql/spelling.ts";
import { NOT_A_READ, refusal } from "../sql_errors.ts";
import { type Connection, sendOne, transaction } from "./connections.ts";
import type { Environment } from "./environment.ts";

export interface Inspection {
  relations: Relation[];
  functions: Routine[];
  /** The types named in casts that look things up in the catalog: `regclass`, or a table's row. */
  lookups: string[];
  /** Equal for two statements only if every name in them means the same. */
  tree: string;
}

export interface Relation {
  schema: string;
  name: string;
  /** The positions of the columns that are read, from 0. */
  columns: number[] | "all";
}

export interface Routine {
  name: string;
  origin: "built-in" | "extension" | "user";
  volatility: "immutable" | "stable" | "volatile";
}

/** Objects below this number come with PostgreSQL. */
const FIRST_USER_OID = 16_384;
/** In a set of columns, the member that stands for the whole row. The first column is the next. */
const WHOLE_ROW = 7;

// A name in the tree has its spaces escaped, and a constant is a list of bytes, so neither matches.
const RELATION_OR_COLUMNS = /:relid (\d+)|:selectedCols \(b ([\d ]+)\)/g;
const FUNCTION = /:(?:funcid|opfuncid|aggfnoid|winfnoid) (\d+)/g;
const CAST = /:(?:consttype|resulttype|funcresulttype|row_typeid) (\d+)/g;

const OPERATORS = /:opnos \(o ([\d ]+)\)|:(?:eqop|sortop) (\d+)/g;

// A cast to a domain runs its checks, and those of the domains beneath it.
const DOMAIN_CHECKS = `with recursive types (oid) as (
    select unnest($1::oid[])
    union select unnest(array[typbasetype, typelem]) from pg_type join types using (oid)
  )
  select conbin::text as tree from pg_constraint
  where contypid <> 0 and contypid in (table types) and conbin is not null`;

const NAMES = `select
  (select coalesce(json_agg(r), '[]') from (
    select c.oid::text, nspname as schema, relname as name
    from pg_class c join pg_namespace n on n.oid = relnamespace where c.oid = any($1)
    order by array_position($1, c.oid)
  ) r) as relations,
  (select coalesce(json_agg(f order by name), '[]') from (
    select proname as name,
      case when p.oid < ${FIRST_USER_OID} then 'built-in'
        when exists (
          select from pg_depend where (classid, objid, deptype) = (p.tableoid, p.oid, 'e')
        ) then 'extension' else 'user' end as origin,
      case provolatile when 'i' then 'immutable' when 's' then 'stable' else 'volatile' end
        as volatility
    from pg_proc p 
    where p.oid = any($2) or p.oid in (select oprcode::oid from pg_operator where oid = any($4))
  ) f) as functions,
  array(
    select typname::text from pg_type
    where (oid = any($3) or typarray = any($3)) and (
      typtype = 'c' or oid < ${FIRST_USER_OID} and typname ~ '^(reg(?!config)|aclitem)'
    )
  ) as lookups`;

type Names = Omit<Inspection, "relations" | "tree"> & {
  relations: { oid: string; schema: string; name: string }[];
};

/** Throws a `SqlError` unless `sql` is one SELECT. `path` takes the place of the login's own. */
export function inspect(
  connection: Connection,
  { sql, environment, path }: { sql: string; environment: Environment; path?: readonly string[] },
): Promise<Inspection> {
  const view = `${quoteName(environment.work)}._tieout_${crypto.randomUUID().replaceAll("-", "")}`;
  const create = () =>
    sendOne(connection, {
      prefix: `create view ${view} as select from (\n`,
      sql,
      suffix: "\n) as q",
    });
  const work = async () => {
    await environment.within(connection, create, { path });
    const { rows: [rule] } = await connection.query<{ self: string; tree: string }>(
      "select ev_class::text as self, ev_action::text as tree from pg_rewrite " +
        "where ev_class = $1::regclass",
      [view],
    );
    const { self, tree } = rule!;
    if (tree.includes(":hasForUpdate true")) throw refusal(NOT_A_READ);

    const selected = selectedColumns(tree);
    selected.delete(self);
    const casts = oidsIn(tree, CAST);
    const { rows: checks } = await connection.query<{ tree: string }>(DOMAIN_CHECKS, [casts]);
    const code = [tree, ...checks.map((check) => check.tree)].join(" ");
    const { rows } = await connection.query<Names>(NAMES, [
      [...selected.keys()],
      oidsIn(code, FUNCTION),
      casts,
      oidsIn(code, OPERATORS),
    ]);
    const { relations, functions, lookups } = rows[0]!;
    environment.requireOwnTables(sql, relations);
    return {
      relations: relations.map(({ oid, schema, name }) => (
        { schema, name, columns: positionsOf(selected.get(oid) ?? new Set()) }
      )),
      functions,
      lookups,
      tree: tree.replaceAll(`:relid ${self} `, ""),
    };
  };
  return transaction(connection, { mode: "rollback", work });
}

function oidsIn(tree: string, pattern: RegExp): string[] {
  const lists = tree.matchAll(pattern).map(([, first, second]) => first ?? second!);
  return [...new Set(lists.flatMap((list) => list.split(" ")))];
}

/** By relation. In the tree, a set of columns follows the relation that it belongs to. */
function selectedColumns(tree: string): Map<string, Set<number>> {
  const selected = new Map<string, Set<number>>();
  let current = new Set<number>();
  for (const [, oid, members] of tree.matchAll(RELATION_OR_COLUMNS)) {
    if (oid !== undefined) current = selected.getOrInsert(oid, new Set());
    for (const member of members?.split(" ") ?? []) current.add(Number(member));
  }
  return selected;
}

function positionsOf(members: Set<number>): Relation["columns"] {
  return members.has(WHOLE_ROW) ? "all" : [...members].map((member) => member - WHOLE_ROW - 1);
}

/** Built-in functions that are not immutable only because of a setting, the clock or chance. */
const PURE = new RegExp(`^(${
  [
    "now|age|extract|overlaps|in_range|generate_series|make_timestamptz",
    "(date|time|interval)\\w*|(clock|statement|transaction)_timestamp",
    "to_(char|date|number|timestamp|jsonb?|tsvector)|\\w*to_tsquery|ts_headline|ts_match_\\w+",
    "json\\w+|row_to_json|array_to_(json|string)|xml",
    "concat|concat_ws|format|anytextcat|textanycat|quote_\\w+|convert(_from|_to)?|length",
    "money|numeric|enum_(first|last|range)|pg_typeof|pg_size_pretty",
    "random|random_normal|gen_random_uuid|uuidv[47]",
  ].join("|")
})$`);

/** The same, of the extensions `unaccent` and `pg_trgm`. */
const PURE_IN_EXTENSIONS = /^(unaccent|((strict_)?word_)?similarity(_commutator)?_op)$/;

/**
 * It reads no table, catalog or file, and changes nothing. A user's function never counts, because
 * the server does not verify that it is immutable.
 */
export function isPure({ name, origin, volatility }: Routine): boolean {
  if (origin === "user") return false;
  if (origin === "built-in" && PURE.test(name)) return true;
  if (origin === "extension" && PURE_IN_EXTENSIONS.test(name)) return true;
  return volatility === "immutable" && !name.startsWith("pg_");
}

/** It is known to have side effects, as `nextval`, `lo_create` and `dblink_exec` do, some even when read-only. */
export function hasSideEffects(routine: Routine): boolean {
  return routine.origin !== "user" && routine.volatility === "volatile" && !isPure(routine);
}
