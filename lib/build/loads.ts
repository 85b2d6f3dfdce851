/** Records the loads of an incremental table, to tell whether a later table continues an earlier one. */

import type { LoadMark } from "../core/history.ts";
import type { History, Loads, TableInfo } from "../engines/engine.ts";

/** How many ids are kept. They are stored with the table, and on Trino inside one statement. */
const MOST_IDS = 200;

export interface IncrementalTable extends TableInfo {
  history: History;
}

export function hasHistory(table: TableInfo): table is IncrementalTable {
  return table.history !== undefined;
}

/** A table that was stored with no list counts from its last load. */
function loadsOf({ loads, key }: Pick<History, "loads" | "key">): Loads {
  return loads ?? { first: idOf(key), count: 1, latest: [idOf(key)] };
}

/** The loads of the table that is built under `key`, from `previous` or else from scratch. */
export function nextLoads(key: string, previous?: History): Loads {
  if (!previous) return loadsOf({ key });
  const { first, count, latest } = loadsOf(previous);
  return { first, count: count + 1, latest: [...latest, idOf(key)].slice(-MOST_IDS) };
}

export function markOf(history: History): LoadMark {
  const { first, count, latest } = loadsOf(history);
  return { first, count, last: latest.at(-1)! };
}

/** False for another build from scratch, and for a copy that was taken before the marked load. */
export function continuesFrom(history: History, mark: LoadMark): boolean {
  const { first, count, latest } = loadsOf(history);
  if (first !== mark.first || count < mark.count) return false;
  return (latest.at(mark.count - count - 1) ?? mark.last) === mark.last;
}

/** An incremental table's key is random. */
function idOf(key: string): string {
  return key.slice(0, 8);
}
