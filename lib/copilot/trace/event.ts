/**
 * The events of `trace.jsonl`, and their totals. Within one version a field may be added, but never
 * changed.
 */

import { z } from "zod";

export const TRACE_VERSION = 1;

const count = z.number().nonnegative();
const call = { agent: z.string(), provider: z.string(), model: z.string() };

/** `estimated` where the model reported no usage. */
const tokens = z.object({ input: count, output: count, estimated: z.boolean() });

const stamped = z.object({ version: z.int(), at: z.iso.datetime() });

export const traceEvent = z.discriminatedUnion("kind", [
  // Each question starts a new budget.
  stamped.extend({ kind: z.literal("question"), text: z.string() }),
  stamped.extend({
    kind: z.literal("message"),
    from: z.string(),
    to: z.string(),
    type: z.string(),
    body: z.unknown().optional(),
  }),
  stamped.extend({
    kind: z.literal("request"),
    ...call,
    attempt: count,
    system: z.string(),
    prompt: z.string(),
    images: count,
    /** Of the prompt. It is what counts if the process is killed before the reply. */
    estimate: z.object({ tokens: count, cost: count.nullable() }),
  }),
  // Closes a request. It has an `error` if nothing usable came, and a null `cost` if no price is known.
  stamped.extend({
    kind: z.literal("reply"),
    ...call,
    text: z.string(),
    error: z.string().optional(),
    latency_ms: count,
    tokens,
    cost: count.nullable(),
  }),
  stamped.extend({
    kind: z.literal("retry"),
    agent: z.string(),
    reason: z.string(),
    wait_ms: count,
  }),
  stamped.extend({ kind: z.literal("outcome"), status: z.string(), detail: z.string().optional() }),
]);

type Unstamped<Event> = Event extends unknown ? Omit<Event, keyof typeof stamped.shape> : never;

/** What is recorded. The trace adds the version and the date. */
export type TraceBody = Unstamped<TraceEvent>;
export type TraceEvent = z.output<typeof traceEvent>;
export type Tokens = z.output<typeof tokens>;

export const traceTotals = z.object({
  /** Turns of an agent, however many tries each took. */
  steps: z.int(),
  retries: z.int(),
  tokens: z.number(),
  /** Some of the tokens are our estimate, and so is their cost. */
  estimated: z.boolean(),
  cost: z.number().nullable().describe("In dollars. Null if some tokens had no price"),
  /** Spent on the model and on waiting to try again, not on queries or on people. */
  seconds: z.number(),
  models: z.array(z.string()),
});

export type Totals = z.output<typeof traceTotals>;

export function totalsOf(events: readonly TraceEvent[]): Totals {
  const requests = events.filter((event) => event.kind === "request");
  const replies = events.filter((event) => event.kind === "reply");
  const retries = events.filter((event) => event.kind === "retry");
  const lost = unanswered(events);
  const costs = [...replies, ...lost].map(({ cost }) => cost);
  const waits = [...replies.map((r) => r.latency_ms), ...retries.map((r) => r.wait_ms)];
  return {
    steps: requests.filter(({ attempt }) => attempt === 1).length,
    retries: retries.length,
    tokens: sum(replies.map(({ tokens }) => tokens.input + tokens.output)) +
      sum(lost.map(({ tokens }) => tokens)),
    estimated: lost.length > 0 || replies.some(({ tokens }) => tokens.estimated),
    cost: costs.every((cost) => cost !== null) ? sum(costs) : null,
    seconds: sum(waits) / 1000,
    models: [...new Set(requests.map(({ model }) => model))],
  };
}

/** The estimates of the requests that no reply closed. */
function unanswered(events: readonly TraceEvent[]): { tokens: number; cost: number | null }[] {
  const open: Extract<TraceEvent, { kind: "request" }>[] = [];
  for (const event of events) {
    if (event.kind === "request") open.push(event);
    if (event.kind !== "reply") continue;
    const closed = open.findLastIndex(({ agent }) => agent === event.agent);
    if (closed >= 0) open.splice(closed, 1);
  }
  return open.map(({ estimate }) => estimate);
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
