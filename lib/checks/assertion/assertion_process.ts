/** The process in which assertions run. It loads each checks file itself to get at its functions. */

import process from "node:process";
import { messageOf } from "../../core/diagnostic.ts";
import { type ResultSet, type Row, toRows } from "../../core/value.ts";
import { serveParent } from "../../engines/process/child.ts";
import type { Returned } from "./no_verdict.ts";

/** `load` comes first, so that neither the import nor sending the rows counts as the assertion's time. */
export type Request =
  | { kind: "load"; address: string; path: string[]; code: string; result: ResultSet }
  | { kind: "run" };

export type Answer =
  | { kind: "loaded" }
  | { kind: "threw"; message: string }
  | { kind: "returned"; value: Returned | "false" };

const LIB = new URL("../../", import.meta.url).href;

/** How many runs this process has served before the present one. */
let earlierRuns = -1;
let call: () => unknown;

await serveParent<null, Request, Answer>(() => {
  if (++earlierRuns === 1) importAfreshInEachRun();
  return respond;
});

async function respond(request: Request): Promise<Answer> {
  try {
    if (request.kind === "run") return { kind: "returned", value: classify(await settle(call)) };
    const { address, path, code, result } = request;
    const { default: checks } = await import(address);
    const assertion: (rows: Row[]) => unknown = path.reduce((part, key) => part?.[key], checks);
    if (String(assertion) !== code) throw new Error("it gave other tests than the first time");
    const rows = toRows(result);
    call = () => assertion(rows);
    return { kind: "loaded" };
  } catch (error) {
    return { kind: "threw", message: messageOf(error) };
  }
}

/**
 * Gives the project's modules another address in each run. Deno then evaluates them again, so no
 * assertion sees the state that an earlier run left in them.
 */
function importAfreshInEachRun(): void {
  process.getBuiltinModule("node:module").registerHooks({
    resolve(specifier, context, next) {
      const resolved = next(specifier, context);
      const url = new URL(resolved.url);
      const isFromProject = context.parentURL === import.meta.url ||
        context.parentURL?.endsWith(`run=${earlierRuns}`);
      const isOwnFile = /^(\.|\/|file:)/.test(specifier) && !url.href.startsWith(LIB);
      if (!isFromProject || !isOwnFile) return resolved;
      url.searchParams.set("run", String(earlierRuns));
      return { ...resolved, url: url.href };
    },
  });
}

/** Also rejects with what is thrown in a callback or a promise that `work` does not wait for. */
async function settle(work: () => unknown): Promise<unknown> {
  const { promise: uncaught, reject } = Promise.withResolvers<never>();
  const listening = new AbortController();
  const { signal } = listening;
  const fail = (event: Event, error: unknown) => {
    event.preventDefault();
    reject(error);
  };
  addEventListener("error", (event) => fail(event, event.error), { signal });
  addEventListener("unhandledrejection", (event) => fail(event, event.reason), { signal });
  const finish = async () => {
    const value = await work();
    // A rejection is reported as unhandled only on the next turn of the event loop.
    await new Promise((resolve) => setTimeout(resolve));
    return value;
  };
  try {
    return await Promise.race([uncaught, finish()]);
  } finally {
    listening.abort();
  }
}

function classify(value: unknown): Returned | "false" {
  if (value === undefined) return "nothing";
  if (typeof value === "boolean") return value ? "true" : "false";
  if (typeof value === "function") return "function";
  if (Array.isArray(value)) {
    // What `map` or `Promise.all` gives: one result for each row.
    const kinds = new Set(value.map(classify));
    if (kinds.has("false") || kinds.has("data")) return "data";
    return (["function", "nothing", "instance", "true"] as const).find((one) => kinds.has(one)) ??
      "nothing";
  }
  // This leaves out sets, dates, errors, iterators and other built-in objects.
  const isObject = Object.prototype.toString.call(value) === "[object Object]";
  const isPlain = isObject && [Object.prototype, null].includes(Object.getPrototypeOf(value));
  return isObject && !isPlain ? "instance" : "data";
}
