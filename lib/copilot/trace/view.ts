/** A trace for the terminal. Whatever a model or a cell wrote is escaped, so it stays text. */

import { counted, showCount } from "../../core/wording.ts";
import { indent, joinLines, oneLine, quoted } from "../../report/text.ts";
import { type Totals, totalsOf, type TraceEvent } from "./event.ts";

/** Every event and then the totals, with each line ended. */
export function showTrace(events: readonly TraceEvent[]): string {
  return events.map(showEvent).join("") +
    joinLines(["", showTotals(totalsOf(events))]);
}

/** A dated heading and what was said under it. Each line is ended. */
function showEvent(event: TraceEvent): string {
  const [heading, ...texts] = partsOf(event);
  const date = event.at.replace("T", " ").replace(/\.\d+/, "");
  const said = texts.flatMap((text) => text ? quoted(text) : []);
  return joinLines([oneLine(`${date}  ${heading}`), ...indent(said)]);
}

/** "2 steps, 1 retry, 3,300 tokens, $0.0135, 4.2 s on qwen3:8b". */
export function showTotals(totals: Totals): string {
  const retries = showRetries(totals.retries);
  const models = totals.models.length > 0 ? ` on ${totals.models.join(", ")}` : "";
  return oneLine(`${counted(totals.steps, "step")}, ${retries}, ${showSpending(totals)}${models}`);
}

/** A heading, and then what was said. */
export function partsOf(event: TraceEvent): (string | undefined)[] {
  switch (event.kind) {
    case "question":
      return [`question: ${event.text}`];
    case "message": {
      const { from, to, type, body } = event;
      return [
        `${from} → ${to}: ${type}`,
        typeof body === "string" ? body : JSON.stringify(body, null, 2),
      ];
    }
    case "request": {
      const again = event.attempt > 1 ? `, try ${event.attempt}` : "";
      const images = event.images > 0 ? `, with ${counted(event.images, "image")}` : "";
      return [`${event.agent} asks ${event.model}${again}${images}`, event.prompt];
    }
    case "reply": {
      const { input, output, estimated } = event.tokens;
      const seconds = event.latency_ms / 1000;
      const spent = showSpending({ tokens: input + output, estimated, cost: event.cost, seconds });
      const verb = event.error ? "fails" : "answers";
      return [`${event.model} ${verb} ${event.agent} (${spent})`, event.text, event.error];
    }
    case "retry":
      return [
        `${event.agent} tries again after ${showSeconds(event.wait_ms / 1000)}: ${event.reason}`,
      ];
    case "outcome":
      return [`outcome: ${event.status}`, event.detail];
  }
}

/** "3,300 tokens, $0.0135, 4.2 s". */
export function showSpending(
  { tokens, estimated, cost, seconds }: Pick<Totals, "tokens" | "estimated" | "cost" | "seconds">,
): string {
  const about = estimated ? "about " : "";
  const price = cost === null ? "cost unknown" : about + showDollars(cost);
  return `${about}${counted(tokens, "token")}, ${price}, ${showSeconds(seconds)}`;
}

export function showRetries(count: number): string {
  return count === 1 ? "1 retry" : `${showCount(count)} retries`;
}

export function showDollars(cost: number): string {
  return `$${cost.toLocaleString("en", { maximumSignificantDigits: 3 })}`;
}

export function showSeconds(seconds: number): string {
  return `${seconds.toFixed(1)} s`;
}
