/** The record of the published snapshot. It is a view, because Trino replaces one in one step. */

import { Buffer } from "node:buffer";
import { gunzipSync, gzipSync } from "node:zlib";
import { ProjectError } from "../../core/diagnostic.ts";
import { writeLiteral } from "../../sql/spelling.ts";
import { SqlError, type TableInfo } from "../engine.ts";
import type { Client } from "./client.ts";
import { PUBLISHED, qualified } from "./names.ts";

export interface Entry {
  info: TableInfo;
  /** The parts of the name of the table that holds its rows: a stored one, or a live one. */
  target: string[];
  /** Set for a live table, which may itself be a view: what a query of it scans. */
  scans?: string[];
}

export interface Manifest {
  /** The name of the snapshot's schema. */
  snapshot: string;
  entries: Entry[];
}

export async function readManifest(client: Client, home: string): Promise<Manifest | undefined> {
  try {
    const { rows } = await client.query(
      `select snapshot, tieout_manifest from ${qualified(home, PUBLISHED)}`,
    );
    const [snapshot = "", packed = ""] = rows.flat().map(String);
    return { snapshot, entries: JSON.parse(gunzipSync(Buffer.from(packed, "base64")).toString()) };
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    if (error.cause.kind === "unknown" && error.cause.what === "column") throw nameTaken(home);
    if (/^(no such table|Schema .* does not exist)/.test(error.message)) return undefined;
    throw error;
  }
}

export async function writeManifest(
  client: Client,
  { home, snapshot, entries }: Manifest & { home: string },
): Promise<void> {
  // Packed, as a thousand tables' columns would pass Trino's limit on the length of a statement.
  const packed = gzipSync(JSON.stringify(entries)).toString("base64");
  await client.query(
    `create or replace view ${qualified(home, PUBLISHED)} as
     select cast(${writeLiteral(snapshot)} as varchar) as snapshot,
       cast('${packed}' as varchar) as tieout_manifest`,
  );
}

function nameTaken(home: string): ProjectError {
  return new ProjectError([{
    code: "unusable-snapshot",
    message: `${home}.${PUBLISHED} exists, and tieout did not make it`,
    hint: "Set engine.schema to another name.",
  }]);
}
