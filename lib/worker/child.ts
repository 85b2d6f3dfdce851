/** Runs one action for `inFreshProcess`. It ends with its parent, however that ends. */

import { readMessages } from "../engines/process/channel.ts";
import { type Reply, replyTo, type Request } from "./protocol.ts";

const watchdog = new URL("../engines/process/watchdog.ts", import.meta.url);
new Worker(watchdog, { type: "module", name: "group" });

const inbox = readMessages(Deno.stdin.readable);
const { module, action, input, mark } = (await inbox.next()).value as Request;

try {
  const { default: actions } = await import(module);
  const onEvent = (event: unknown) => send({ kind: "event", event });
  send({ kind: "result", result: await actions[action](input, { onEvent }, inbox) });
} catch (error) {
  send(replyTo(error));
}
Deno.exit();

/** Synchronous, so that an event is on its way before the action next blocks the thread. */
function send(reply: Reply): void {
  let bytes = new TextEncoder().encode(`\n${mark}${JSON.stringify(reply)}\n`);
  try {
    while (bytes.length > 0) bytes = bytes.subarray(Deno.stdout.writeSync(bytes));
  } catch (error) {
    // The parent is gone, and the watchdog has yet to notice.
    if (error instanceof Deno.errors.BrokenPipe) Deno.exit(1);
    throw error;
  }
}
