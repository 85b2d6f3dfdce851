/**
 * `tieout serve`. This file starts and stops it, and `app.ts` puts the guards in front of the routes:
 * JSON in `api/`, and HTML in `pages/`, with their scripts and styles in `browser/`. The server never
 * loads the project. Its routes call the worker (`lib/worker/`), and `jobs.ts` tracks the long calls.
 */

import { setTimeout as sleep } from "node:timers/promises";
import { Failure, messageOf } from "../core/diagnostic.ts";
import type { ProjectOptions } from "../project/project.ts";
import { WorkerPool } from "../worker/worker_pool.ts";
import { createApp } from "./app.ts";
import { issueTokens } from "./callers.ts";
import { Refusal } from "./refusal.ts";

interface ServeOptions {
  host: string;
  /** 0 for any. */
  port: number;
  /** Those who get a token made now, besides the config's reviewers. */
  reviewers: string[];
}

interface Server extends AsyncDisposable {
  /** The one with the general token comes first. */
  links: { url: string; reviewer?: string }[];
  /** It listens beyond loopback. */
  isExposed: boolean;
}

/** How long the requests that were cut short have to get their refusal. */
const LAST_ANSWERS_MS = 100;
const LOOPBACK = /^(127\.|::1$)/;
/** Where a server that listens on every address is reached from its own machine. */
const OWN_ADDRESS: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

/** Once it is disposed of, every process that it started has ended. */
export async function startServer(
  options: ProjectOptions,
  { host, port, reviewers }: ServeOptions,
): Promise<Server> {
  await using starting = new AsyncDisposableStack();
  const workers = starting.use(new WorkerPool(options));
  const callers = await issueTokens(reviewers, workers.shared());
  const stopping = new AbortController();
  const app = createApp({ workers, callers, host });
  const { addr, finished } = listen(app.fetch, { host, port, signal: stopping.signal });
  starting.move();
  const name = OWN_ADDRESS[host] ?? host;
  const origin = `http://${name.includes(":") ? `[${name}]` : name}:${addr.port}`;
  return {
    links: callers.map(({ token, reviewer }) => ({
      url: `${origin}/?${new URLSearchParams({ token })}`,
      reviewer,
    })),
    isExposed: !LOOPBACK.test(addr.hostname),
    async [Symbol.asyncDispose]() {
      await workers.close(
        new Refusal(503, {
          code: "server-stopping",
          message: "The server was stopped before this had ended",
          hint: "Start it again.",
        }),
      );
      // A graceful shutdown would wait for ever on a client that has stalled.
      await sleep(LAST_ANSWERS_MS);
      stopping.abort();
      await finished;
    },
  };
}

function listen(
  answer: (request: Request) => Response | Promise<Response>,
  { host, port, signal }: { host: string; port: number; signal: AbortSignal },
) {
  try {
    return Deno.serve(
      { hostname: host, port, signal, onListen() {} },
      (request) => answer(request),
    );
  } catch (error) {
    if (error instanceof Deno.errors.NotCapable) throw error;
    throw new Failure({
      code: "cannot-listen",
      message: `Cannot listen on port ${port} of ${host}: ${messageOf(error)}`,
      hint: "Choose another --port, or 0 for any. --host must be an address of this machine.",
    });
  }
}
