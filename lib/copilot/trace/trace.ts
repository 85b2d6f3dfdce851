/**
 * A session's `trace.jsonl`: an append-only record of what the agents said and what it cost. Each
 * event is also sent as an OpenTelemetry span. `event.ts` defines the events, and `view.ts` prints
 * them.
 */

import {
  type Attributes,
  context,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";
import { basename, dirname, join } from "node:path";
import { Failure } from "../../core/diagnostic.ts";
import { newerFormat } from "../../core/format_version.ts";
import { TRACE_VERSION, type TraceBody, type TraceEvent, traceEvent } from "./event.ts";

export type { TraceEvent } from "./event.ts";
export { type Totals, totalsOf } from "./event.ts";

export const TRACE_FILE = "trace.jsonl";

/** Ends a line that a killed process left half written, which tells it apart from damage. */
const TORN_MARK = " [cut off]";

export class Trace {
  readonly #file: string;
  readonly #events: TraceEvent[];
  readonly #writeSpan: (event: TraceEvent) => void;
  #closing: string;

  /** Continues the trace in a session's folder. Nothing is created until the first event. */
  static async open(folder: string): Promise<Trace> {
    const file = join(folder, TRACE_FILE);
    return new Trace(file, await textOf(file));
  }

  private constructor(file: string, text: string) {
    this.#file = file;
    this.#events = parseTrace(text, file);
    this.#writeSpan = spanWriter(basename(dirname(file)));
    const last = text.slice(text.lastIndexOf("\n") + 1);
    this.#closing = last === "" ? "" : parseJson(last) === undefined ? `${TORN_MARK}\n` : "\n";
  }

  /** Those of earlier runs too. */
  get events(): readonly TraceEvent[] {
    return this.#events;
  }

  /** The event is in the file when this returns. */
  record(body: TraceBody): void {
    const event = { version: TRACE_VERSION, at: new Date().toISOString(), ...body };
    Deno.mkdirSync(dirname(this.#file), { recursive: true });
    const line = `${this.#closing}${JSON.stringify(event)}\n`;
    Deno.writeTextFileSync(this.#file, line, { append: true });
    this.#closing = "";
    this.#events.push(event);
    this.#writeSpan(event);
  }
}

/** No events if there is no trace. A line cut off by a kill is left out; other damage is a `Failure`. */
export async function readTrace(folder: string): Promise<TraceEvent[]> {
  const file = join(folder, TRACE_FILE);
  return parseTrace(await textOf(file), file);
}

function textOf(file: string): Promise<string> {
  return Deno.readTextFile(file).catch((error) => {
    if (error instanceof Deno.errors.NotFound) return "";
    throw error;
  });
}

function parseTrace(text: string, file: string): TraceEvent[] {
  const lines = text.split("\n").map((line) => line.trim());
  return lines.flatMap((line, i) => {
    const value = parseJson(line);
    const isTorn = value === undefined && (i === lines.length - 1 || line.endsWith(TORN_MARK));
    if (line === "" || isTorn) return [];
    const place = { file, line: i + 1 };
    const newer = newerFormat(value, { subject: "The trace", known: TRACE_VERSION, place });
    if (newer) throw new Failure(newer);
    const event = traceEvent.safeParse(value);
    if (event.success) return [event.data];
    throw new Failure({
      code: "damaged-trace",
      message: "This line is not an event of a trace",
      place,
      hint: "Restore the file from version control, or remove the line.",
    });
  });
}

function parseJson(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** Prompts hold query results, so they leave the machine only if this is `true`. */
const CAPTURE_CONTENT = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT";

type Of<Kind> = Extract<TraceEvent, { kind: Kind }>;

/**
 * One root span lasts from the first event to the outcome, and each other event is its child. Deno
 * exports spans if `OTEL_DENO` is set, and otherwise they are no-ops.
 */
function spanWriter(session: string): (event: TraceEvent) => void {
  const tracer = trace.getTracer("tieout");
  const requests = new Map<string, Of<"request">>();
  const shared = { "session.id": session };
  let root: Span | undefined;

  function endRoot(): void {
    root?.end();
    root = undefined;
    removeEventListener("unload", endRoot);
  }

  return (event) => {
    if (event.kind === "question") endRoot();
    root ??= tracer.startSpan("tieout ask", { attributes: shared });
    if (!root.isRecording()) return;
    addEventListener("unload", endRoot);
    const parent = trace.setSpan(context.active(), root);
    const mark = (name: string, attributes: Attributes) =>
      tracer.startSpan(name, { attributes: { ...shared, ...attributes } }, parent).end();

    switch (event.kind) {
      case "question":
        return void root.setAttributes(content({ "input.value": event.text }));
      case "request":
        return void requests.set(event.agent, event);
      case "reply": {
        const span = tracer.startSpan(`chat ${event.model}`, {
          kind: SpanKind.CLIENT,
          startTime: new Date(Date.parse(event.at) - event.latency_ms),
          attributes: { ...shared, ...generation(event, requests.get(event.agent)) },
        }, parent);
        if (event.error) span.setStatus({ code: SpanStatusCode.ERROR });
        return span.end();
      }
      case "message":
        return mark(
          `${event.from} to ${event.to}: ${event.type}`,
          content({ "output.value": event.body }),
        );
      case "retry":
        return mark(`retry ${event.agent}`, {
          "tieout.wait_ms": event.wait_ms,
          ...content({ "output.value": event.reason }),
        });
      case "outcome":
        root.setAttribute("tieout.outcome", event.status);
        return endRoot();
    }
  };
}

function generation(reply: Of<"reply">, request: Of<"request"> | undefined): Attributes {
  const message = (role: string, content = "") => ({ role, parts: [{ type: "text", content }] });
  return {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": reply.provider,
    "gen_ai.request.model": reply.model,
    "gen_ai.agent.name": reply.agent,
    "gen_ai.usage.input_tokens": reply.tokens.input,
    "gen_ai.usage.output_tokens": reply.tokens.output,
    "tieout.usage.estimated": reply.tokens.estimated,
    ...(reply.cost === null ? {} : { "gen_ai.usage.cost": reply.cost }),
    ...content({
      "gen_ai.input.messages": [
        message("system", request?.system),
        message("user", request?.prompt),
      ],
      "gen_ai.output.messages": [message("assistant", reply.text)],
    }),
  };
}

function content(values: Record<string, unknown>): Attributes {
  if (Deno.env.get(CAPTURE_CONTENT) !== "true") return {};
  const asText = (value: unknown) =>
    typeof value === "string" ? value : JSON.stringify(value ?? null);
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, asText(value)]));
}
