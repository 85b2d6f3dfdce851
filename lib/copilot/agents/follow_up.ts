/** The earlier question and its results, as context for a follow-up question. */

import { basename, resolve } from "node:path";
import { isUnplanned } from "../../project/session_files.ts";
import { asData } from "../prompt_text.ts";
import { numbersToInherit } from "../web/web_numbers.ts";
import { type AgentContext, replaySession } from "./context.ts";
import { readAskState } from "../ask_state.ts";

const MOST_ROWS = 8;
const MOST_CHARACTERS = 900;
const MOST_STEPS = 6;

/**
 * Empty unless the question follows one. Its approved steps are run again, so that today's gateway
 * decides what may be seen. Its numbers from the web come with them, and are added to the state.
 */
export async function earlierText(context: AgentContext): Promise<string> {
  const { state, project, options } = context;
  if (!state.follows) return "";
  const folder = resolve(context.folder, state.follows);
  const earlier = readAskState(folder);
  const numbers = earlier ? numbersToInherit({ state: earlier, project }) : [];
  if (numbers.length > 0) state.inherited = numbers;
  const ran = isUnplanned(folder) ? [] : (await replaySession({ folder, options })).result.steps;
  const steps = ran.filter(({ kind, rows }) => kind === "query" && rows)
    .slice(0, MOST_STEPS).map(({ purpose, sql, rows }) => {
      const result = { purpose, sql, row_count: rows?.length, rows: rows?.slice(0, MOST_ROWS) };
      return asData(result, { most: MOST_CHARACTERS });
    });
  const question = earlier?.question ?? basename(folder);
  return [`This follows an earlier question:\n${asData(question)}`, ...steps].join("\n");
}
