/** What results and receipts say of an incremental table's history. */

import { z } from "zod";

/** A point in that history: the table's first load, how many it has had, and the last. */
export const loadMark = z.object({ first: z.string(), count: z.int(), last: z.string() });

export type LoadMark = z.output<typeof loadMark>;

/** An incremental table that a draft depends on, through its own steps or a quoted session's. */
export type HistoryUse = z.output<typeof historyUse>;
export const historyUse = z.object({
  table: z.string(),
  mark: loadMark,
  /** As in a step's `data`. A table that the gateway does not allow has none. */
  digest: z.string().optional(),
  /** Why the rows that this run added are not kept, if they are not. */
  unkept: z.string().optional(),
  /** The reason that holds the draft, if the table lacks rows that an earlier release used. */
  lost: z.string().optional(),
});
