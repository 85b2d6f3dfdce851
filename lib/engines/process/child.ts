/** The child's side of a query process. */

import { SqlError, type SqlErrorCause } from "../engine.ts";
import { connectToParent } from "./channel.ts";

/** `open` comes first. After `close`, the process can be opened again with another setup. */
export type Message<Setup, Request> =
  | { kind: "open"; setup: Setup }
  | { kind: "request"; request: Request }
  | { kind: "close" };

/** One for each message, in turn. `open` and `close` are answered with `ready`. */
export type Reply<Answer> =
  | { kind: "ready" }
  | { kind: "answer"; answer: Answer }
  | { kind: "error"; message: string; cause: SqlErrorCause };

type Responder<Request, Answer> = (request: Request) => Answer | Promise<Answer>;

/**
 * Answers the parent until it goes away. `open` must add all that it opens to `resources`, so that
 * nothing of one setup is left for the next.
 */
export async function serveParent<Setup, Request, Answer>(
  open: (
    setup: Setup,
    resources: AsyncDisposableStack,
  ) => Responder<Request, Answer> | Promise<Responder<Request, Answer>>,
): Promise<never> {
  const { messages, send } = connectToParent<Message<Setup, Request>, Reply<Answer>>();
  let resources = new AsyncDisposableStack();
  let respond: Responder<Request, Answer> | undefined;
  for await (const message of messages) {
    try {
      if (message.kind === "request") {
        send({ kind: "answer", answer: await respond!(message.request) });
        continue;
      }
      respond = undefined;
      await resources.disposeAsync();
      resources = new AsyncDisposableStack();
      if (message.kind === "open") respond = await open(message.setup, resources);
      send({ kind: "ready" });
    } catch (error) {
      if (!(error instanceof SqlError)) throw error;
      send({ kind: "error", message: error.message, cause: error.cause });
    }
  }
  Deno.exit();
}
