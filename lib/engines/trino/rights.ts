/** Asks Trino what the gateway's user could do. Each statement is only analysed, and never run. */

import { ProjectError } from "../../core/diagnostic.ts";
import { findNamed } from "../../core/names.ts";
import { quoteName } from "../../sql/spelling.ts";
import { type AllowedTable, SqlError } from "../engine.ts";
import type { Client } from "./client.ts";
import { isDenial } from "./errors.ts";
import type { Entry } from "./manifest.ts";
import { qualified, stamped, STORED } from "./names.ts";

export interface Exposure {
  allowed: readonly AllowedTable[];
  /** The tables that are not allowed. A hidden column may have another name there. */
  others: readonly AllowedTable[];
  entries: readonly Entry[];
  home: string;
  /** The snapshot's schema. */
  schema: string;
}

interface Probe {
  sql: string;
  /** What it means if Trino accepts the statement. */
  power: string;
}

/** Throws unless the client's user can neither write nor read a hidden column. */
export async function requireHarmless(client: Client, exposure: Exposure): Promise<void> {
  const powers = await Promise.all([
    ...writeProbes(exposure).map(async ({ sql, power }) =>
      // A connector that cannot do a thing at all says so before Trino asks who wants it done.
      await refusalOf(client, sql) ? [] : [power]
    ),
    ...readProbes(exposure).map(async ({ sql, power }) => {
      const refusal = await refusalOf(client, sql);
      if (refusal && !isDenial(refusal)) throw refusal;
      return refusal ? [] : [power];
    }),
  ]);
  const problems = powers.flat().map((power) => ({
    code: "unsafe-login",
    message: `The gateway will not start: Trino's user "${client.user}" can ${power}`,
    hint: "Give it the rules that `tieout grants` prints, ahead of any others that match it.",
  }));
  if (problems.length > 0) throw new ProjectError(problems);
}

async function refusalOf(client: Client, sql: string): Promise<SqlError | undefined> {
  try {
    await client.query(`explain (type validate) ${sql}`);
  } catch (error) {
    if (error instanceof SqlError) return error;
    throw error;
  }
}

function writeProbes({ entries, home, schema }: Exposure): Probe[] {
  const creates = [home, schema].map((schema) => ({
    sql: `create table ${qualified(schema, stamped(STORED, "00000000"))} as select 1 as n`,
    power: `create tables in ${schema}`,
  }));
  // Stored tables have random names, so no rule can tell one from the next.
  const stored = entries.filter(({ scans }) => !scans).slice(0, 1);
  const changes = [...stored, ...entries.filter(({ scans }) => scans)].flatMap((entry) => {
    const table = qualified(...entry.target);
    const column = quoteName(entry.info.columns[0]?.name ?? "");
    return [
      `insert into ${table} (${column}) values (null)`,
      `update ${table} set ${column} = null`,
      `delete from ${table}`,
    ].map((sql) => ({ sql, power: `write to ${entry.target.join(".")}` }));
  });
  return [...creates, ...changes];
}

function readProbes({ allowed, others, entries, schema }: Exposure): Probe[] {
  const probe = (table: string[], column: string) => ({
    sql: `select ${quoteName(column)} from ${qualified(...table)}`,
    power: `read the hidden column ${column} of ${table.join(".")}`,
  });
  const hidden = [...allowed, ...others].flatMap(({ hidden }) => hidden.map((name) => ({ name })));
  return [
    ...[...allowed, ...others].flatMap(({ name, hidden }) =>
      hidden.map((column) => probe([schema, name], column))
    ),
    ...entries.flatMap(({ info, target }) =>
      info.columns.filter(({ name }) => findNamed(hidden, name))
        .map(({ name }) => probe(target, name))
    ),
  ];
}
