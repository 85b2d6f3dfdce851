/**
 * The CPU time that `tieout serve` and all its processes spend on one Save and on one query, on a
 * copy of the example. Give another checkout to compare with. It needs Linux's /proc.
 *
 *     deno run -A benchmarks/serve.ts [OTHER_CHECKOUT]
 */

import { cp } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readLines } from "../lib/engines/process/channel.ts";
import { describeMachine } from "./timing.ts";

const ROUNDS = 10;
const WARM_UP_ROUNDS = 2;
/** As a person would pause. It outlasts the second for which the server keeps a snapshot open. */
const PAUSE_MS = 2_000;
/** /proc counts in hundredths of a second. */
const TICK_MS = 10;
const EXAMPLE = ["tieout.config.ts", "checks", "data", "models", "sessions"];
const SESSION = "weekend-answer";
const SQL = "select count(*) from rentals";

/** Of a process, those under it, and those of them that have ended. */
function cpuMs(pid: number): number {
  const read = (file: string) => Deno.readTextFileSync(`/proc/${pid}/${file}`);
  const ticks = read("stat").split(") ")[1]!.split(" ").slice(11, 15).map(Number);
  const children = read(`task/${pid}/children`).match(/\d+/g) ?? [];
  return [...ticks.map((count) => count * TICK_MS), ...children.map(Number).map(cpuMs)]
    .reduce((sum, ms) => sum + ms);
}

/** Serves a copy of this checkout's example with the code of `checkout`. */
async function serve(checkout: string, resources: AsyncDisposableStack) {
  const project = await Deno.makeTempDir({ prefix: "tieout-serve-" });
  resources.defer(() => Deno.remove(project, { recursive: true }));
  for (const part of EXAMPLE) {
    await cp(join(import.meta.dirname!, "..", part), join(project, part), { recursive: true });
  }
  const server = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", join(checkout, "main.ts"), "serve", "--port", "0", "--project", project],
    stdout: "piped",
    stderr: "null",
  }).spawn();
  resources.use(server);
  const { origin, search } = new URL((await readLines(server.stdout).next()).value);
  const send = async (method: string, path: string, body?: object) => {
    const headers = { "Content-Type": "application/json" };
    const request = { method, headers, body: JSON.stringify(body) };
    const response = await fetch(origin + path + search, request);
    const text = await response.text();
    if (!response.ok && response.status !== 404) throw new Error(`${method} ${path}: ${text}`);
    return response.ok ? text : undefined;
  };

  const [page, draft] = [`/drafts/${SESSION}`, `/api/sessions/${SESSION}/draft`];
  let { text, claims, version } = JSON.parse((await send("GET", draft))!);
  const actions = {
    /** The requests that the page's Save button makes. */
    async Save() {
      text += "\nAnother sentence.\n";
      const html = await send("PUT", page, { text, claims, version });
      if (html) return void (version = html.match(/&quot;version&quot;:&quot;(\w+)/)![1]);
      // In a checkout whose page has no such route, it saves by the API and then asks for verdicts.
      ({ version } = JSON.parse((await send("PUT", draft, { text, claims, version }))!));
      await send("POST", page, { text, claims, version });
    },
    async Query() {
      const { status } = JSON.parse((await send("POST", "/api/query", { sql: SQL }))!);
      if (status !== "ok") throw new Error(`The query's status is ${status}`);
    },
  };
  return { checkout, pid: server.pid, actions, spent: { Save: 0, Query: 0 } };
}

await using resources = new AsyncDisposableStack();
const servers = [];
for (const checkout of [join(import.meta.dirname!, ".."), ...Deno.args]) {
  servers.push(await serve(resolve(checkout), resources));
}
for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
  for (const action of ["Save", "Query"] as const) {
    for (const { pid, actions, spent } of servers) {
      const before = cpuMs(pid);
      await actions[action]();
      // The pause counts too: it is when a server closes what it had opened.
      await sleep(PAUSE_MS);
      if (round >= 0) spent[action] += cpuMs(pid) - before;
    }
  }
}
for (const action of ["Save", "Query"] as const) {
  const [own, ...others] = servers.map(({ checkout, spent }) => ({ checkout, ms: spent[action] }));
  console.log(`${action}: ${(own!.ms / ROUNDS).toFixed(0)} ms of CPU`);
  for (const { checkout, ms } of others) {
    const ratio = (own!.ms / ms).toFixed(2);
    console.log(`  ${ratio} of the ${(ms / ROUNDS).toFixed(0)} ms of ${checkout}`);
  }
}
console.log(describeMachine());
