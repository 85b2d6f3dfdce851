/** What results and receipts say of an incremental table's history. */

import { z } from "zod";

/** A point in that history: the table's first load, how many it has had, and the last. */
export const loadMark = z.object({ first: z.string(), count: z.int(), last: z.string() });

export type LoadMark = z.output<typeof loadMark>;

/** An incremental table that a draft depends on, through its own steps or a quoted session's. */
export interface HistoryUse {
  table: string;
  mark: LoadMark;
  /** As in a step's `data`. A table that the gateway does not allow has none. */
  digest?: string;
  /** Why the rows that this run added are not kept, if they are not. */
  unkept?: string;
  /** The reason that holds the draft, if the table lacks rows that an earlier release used. */
  lost?: string;
}
