/** Judges and draws typed text on a thread of its own, where a hard text stalls no other request. */

import { once } from "node:events";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { type Outcome, unwrap } from "../../worker/protocol.ts";
import { Refusal } from "../refusal.ts";
import type { Tasks } from "./worker.ts";

const MOST_SECONDS = 30;

const turn = pLimit(1);
let worker: Worker | undefined;

export async function inWorker<Name extends keyof Tasks>(
  task: Name,
  ...args: Parameters<Tasks[Name]>
): Promise<Awaited<ReturnType<Tasks[Name]>>> {
  const outcome = await turn(async () => {
    worker ??= new Worker(new URL("./worker.ts", import.meta.url));
    worker.unref();
    const signal = AbortSignal.timeout(MOST_SECONDS * 1000);
    worker.postMessage({ task, args });
    const [answer]: Outcome[] = await once(worker, "message", { signal }).catch((error) => {
      worker?.terminate();
      worker = undefined;
      throw signal.aborted ? tooSlow() : error;
    });
    return answer!;
  });
  return unwrap(outcome) as Awaited<ReturnType<Tasks[Name]>>;
}

function tooSlow(): Refusal {
  return new Refusal(422, {
    code: "draft-too-slow",
    message: `This text was not judged within ${MOST_SECONDS} seconds`,
    hint: 'Shorten it, or edit its file and run "tieout check".',
  });
}
