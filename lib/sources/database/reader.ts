/** What tieout needs of a database file, whichever kind it is. */

import type { Column } from "../../core/value.ts";
import type { SqlType } from "../sql_type.ts";

/** Reading changes no byte of the file or its logs, and leaves no file beside it. */
export interface DatabaseReader extends Disposable {
  /** Its stored tables, sorted. A view is none: its answer can change while the file does not. */
  tables(): Promise<StoredTable[]>;
  read(table: StoredTable): Promise<Contents>;
}

export interface StoredTable {
  name: string;
  /** Absent for the default schema. */
  schema?: string;
}

export interface Contents {
  columns: (Column & { sqlType?: SqlType })[];
  /** How many rows `batches` must give. */
  rows: number;
  /** Each value as text that loses no digit. */
  batches: AsyncIterable<(string | null)[][]> | Iterable<(string | null)[][]>;
}

/** As `sources.NAME.table` has it. */
export function labelOf({ name, schema }: StoredTable): string {
  return schema === undefined ? name : `${schema}.${name}`;
}
