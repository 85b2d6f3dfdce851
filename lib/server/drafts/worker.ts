/** The thread behind `inWorker`. It never loads the project. */

import { parentPort } from "node:worker_threads";
import { overwritten } from "../../drafts/conflict.ts";
import { judgeEdit } from "../../drafts/judge.ts";
import { type Outcome, replyTo } from "../../worker/protocol.ts";
import { drawPreview } from "../pages/draft/preview.tsx";

const TASKS = { judgeEdit, overwritten, drawPreview };

export type Tasks = typeof TASKS;

parentPort!.on("message", async ({ task, args }: { task: keyof Tasks; args: unknown[] }) => {
  let outcome: Outcome;
  try {
    outcome = { kind: "result", result: await Reflect.apply(TASKS[task], undefined, args) };
  } catch (error) {
    outcome = replyTo(error);
  }
  parentPort!.postMessage(outcome);
});
