// TEMPORARY: callers move to blocks.ts and judgeDraft.
import type { Evidence } from "../draft.ts";
import { judgeLive, type Old } from "../live/judge_live.ts";
export { resultSetOf } from "./blocks.ts";
export const judgeBlocks = (d: Old, { steps }: Pick<Evidence, "steps"> & Record<string, unknown>) =>
  judgeLive(d, { steps, vars: {}, quoted: () => undefined }).blocks;
