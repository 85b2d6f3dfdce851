/** The real `tieout serve`, on a port of its own. */

import { join } from "node:path";
import { readLines } from "../../lib/engines/process/channel.ts";
import { ROOT } from "../support.ts";
import { assertDocumented } from "./openapi.ts";

/**
 * Serves a project of `tests/support.ts`, for `await using`. `reviewers` get a token each, and
 * `as(name)` is a client with that token. The server itself is a client with the general one.
 */
export async function serve({ dir }, { reviewers = [], args = [], env = {} } = {}) {
  const named = reviewers.flatMap((name) => ["--reviewer", name]);
  const main = join(ROOT, "main.ts");
  const child = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", main, "serve", "--port", "0", "--project", dir, ...named, ...args],
    env: { NO_COLOR: "1", ...env },
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const stderr = new Response(child.stderr).text();
  let running = true;
  child.status.then(() => running = false);
  // The URLs are written at once.
  const output = child.stdout.getReader();
  const { value } = await output.read();
  await output.cancel();
  if (!value) throw new Error(`tieout serve did not start:\n${await stderr}`);
  const links = new TextDecoder().decode(value).trim().split("\n").map((line) => line.split(" "));
  const as = (name) => client(links.find(([, ...words]) => words.join(" ") === name)[0]);
  const stop = async (signal = "SIGTERM") => {
    if (running) child.kill(signal);
    return { code: (await child.status).code, stderr: await stderr };
  };
  return { ...as(""), as, pid: child.pid, stop, [Symbol.asyncDispose]: () => stop() };
}

let document;

function client(link) {
  const { origin, searchParams } = new URL(link);
  const token = searchParams.get("token");
  const send = (method, path, body) =>
    fetch(origin + path, {
      method,
      headers: { "Authorization": `Bearer ${token}`, "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
  /** `body` is parsed JSON, a list of parsed JSON lines, or text. It must be as documented. */
  const request = async (method, path, body) => {
    const response = await send(method, path, body);
    const { status, headers } = response;
    const answer = { status, headers, body: await contentOf(response) };
    if (path.startsWith("/api/")) {
      document ??= await (await send("GET", "/api/openapi.json")).json();
      assertDocumented(answer, { method, path, document });
    }
    return answer;
  };
  return {
    origin,
    token,
    /** A page's address, for a browser. */
    url: (path = "/") => `${origin}${path}${path.includes("?") ? "&" : "?"}${searchParams}`,
    send,
    request,
    get: (path) => request("GET", path),
    post: (path, body = {}) => request("POST", path, body),
    put: (path, body) => request("PUT", path, body),
  };
}

/** The lines of a job's stream, as they come. */
export async function* linesOf(response) {
  for await (const line of readLines(response.body)) yield JSON.parse(line);
}

function contentOf(response) {
  const type = response.headers.get("Content-Type") ?? "";
  if (type.includes("ndjson")) return Array.fromAsync(linesOf(response));
  return type.includes("json") ? response.json() : response.text();
}

/** Opens a page. `complaints` gathers script errors, breaches of the policy and foreign requests. */
export async function open(browser, url, options = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(60_000);
  const complaints = [];
  await page.route((asked) => asked.origin !== new URL(url).origin, (route) => {
    complaints.push(`asked for ${route.request().url()}`);
    return route.abort();
  });
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => {
    const isRefusal = /status of 4\d\d/.test(message.text()) &&
      !message.location().url.includes("/assets/");
    if (message.type() === "error" && !isRefusal) complaints.push(message.text());
  });
  await page.goto(url);
  return { page, complaints };
}
