/** What results and receipts say of an incremental table's history. */

/** A point in that history: the table's first load, how many it has had, and the last. */
export interface LoadMark {
  first: string;
  count: number;
  last: string;
}
