/** The child's side of a query process. */

import { SqlError } from "../engine.ts";
import { encodeReply, readMessages, type Reply } from "./messages.ts";

type Responder<Request, Answer> = (request: Request) => Answer | Promise<Answer>;

/** Sets up with the parent's first message, and answers the others until the parent goes away. */
export async function serveParent<Setup, Request, Answer>(
  start: (setup: Setup) => Responder<Request, Answer> | Promise<Responder<Request, Answer>>,
): Promise<never> {
  new Worker(new URL("./watchdog.ts", import.meta.url), { type: "module" });
  const output = Deno.stdout.writable.getWriter();
  const send = (reply: Reply<Answer>) => output.write(encodeReply(reply));
  let respond: Responder<Request, Answer> | undefined;
  for await (const message of readMessages(Deno.stdin.readable)) {
    try {
      if (respond) {
        await send({ kind: "answer", answer: await respond(message as Request) });
      } else {
        respond = await start(message as Setup);
        await send({ kind: "ready" });
      }
    } catch (error) {
      if (!(error instanceof SqlError)) throw error;
      await send({ kind: "error", message: error.message, cause: error.cause });
    }
  }
  Deno.exit();
}
