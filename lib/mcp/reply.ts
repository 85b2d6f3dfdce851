/** An action's outcome as the result of a tool. */

import type { CallToolResult } from "@modelcontextprotocol/server";
import { knownProblems } from "../workspace/problems.ts";

/** A call that awaits review has done what it should, and so is no error. */
const SOUND = [undefined, "ok", "awaiting_review"];

export function replyWith(outcome: object): CallToolResult {
  const { png, ...answer }: { png?: string; status?: string } = outcome;
  return {
    content: [
      { type: "text", text: JSON.stringify(answer) },
      ...png ? [{ type: "image" as const, mimeType: "image/png", data: png }] : [],
    ],
    structuredContent: answer,
    isError: !SOUND.includes(answer.status),
  };
}

/** Throws an error that is no problem of the call or the project. */
export function replyWithProblems(error: unknown): CallToolResult {
  const problems = knownProblems(error);
  if (!problems) throw error;
  return replyWith({ status: "error", problems });
}
