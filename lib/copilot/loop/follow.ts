/** What a follow-up question is told of the session that it builds on. */

import { basename, resolve } from "node:path";
import { replaySession } from "../../workspace/replay.ts";
import { isUnplanned } from "../../project/session_files.ts";
import { asData } from "../context/as_data.ts";
import { bequest } from "../search/numbers.ts";
import type { Desk } from "./desk.ts";
import { readInquiry } from "./inquiry.ts";

const MOST_ROWS = 8;
const MOST_CHARACTERS = 900;
const MOST_STEPS = 6;

/**
 * Empty unless the question follows one. Its approved steps are run again, so that today's gateway
 * decides what may be seen. Its numbers from the web come with them, and go into the inquiry.
 */
export async function earlierText(
  { folder: own, inquiry, project, options }: Pick<
    Desk,
    "folder" | "inquiry" | "project" | "options"
  >,
): Promise<string> {
  if (!inquiry.follows) return "";
  const folder = resolve(own, inquiry.follows);
  const earlier = readInquiry(folder);
  const numbers = earlier ? bequest({ inquiry: earlier, project }) : [];
  if (numbers.length > 0) inquiry.inherited = numbers;
  const ran = isUnplanned(folder) ? [] : (await replaySession(folder, options)).result.steps;
  const steps = ran.filter(({ kind, rows }) => kind === "query" && rows)
    .slice(0, MOST_STEPS).map(({ purpose, sql, rows }) => {
      const shown = rows?.slice(0, MOST_ROWS);
      return asData({ purpose, sql, row_count: rows?.length, rows: shown }, {
        most: MOST_CHARACTERS,
      });
    });
  const question = earlier?.question ?? basename(folder);
  return [`This follows an earlier question:\n${asData(question)}`, ...steps].join("\n");
}
