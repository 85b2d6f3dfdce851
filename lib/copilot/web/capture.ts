/**
 * Captures what a visitor sees of a web page: its text, its controls and a screenshot.
 *
 * The browser has no network access. `interceptRequests` answers every request itself, and allows
 * only the page's own document and the styles, scripts, images and fonts of the same origin.
 */

import type { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { type Browser, chromium, type Page, type Request } from "playwright-core";
import { z } from "zod";
import { isRecord } from "../../core/declared.ts";
import { Failure, messageOf } from "../../core/diagnostic.ts";
import { clip } from "../prompt_text.ts";
import { download } from "./download.ts";

const MOST_SECONDS = 60;
const SETTLING_MS = 30_000;
const VIEWPORT = { width: 1280, height: 800 };
const TALLEST = 2_400;

export const pageContent = z.object({
  url: z.string(),
  title: z.string(),
  buttons: z.array(z.string()),
  links: z.array(z.string()),
  /** The controls of each. */
  forms: z.array(z.string()),
  text: z.string(),
});

export type PageContent = z.output<typeof pageContent>;

interface Capture {
  content: PageContent;
  /** A PNG file. */
  screenshot: Uint8Array;
  traffic: Traffic;
}

/** Throws a `Failure`, or the signal's reason. */
export async function capturePage(
  url: string,
  { browser, signal: cancel }: { browser: Browser; signal?: AbortSignal },
): Promise<Capture> {
  const ended = new AbortController();
  const deadline = AbortSignal.timeout(MOST_SECONDS * 1000);
  const signal = AbortSignal.any([ended.signal, deadline, ...cancel ? [cancel] : []]);
  const document = await download(url, { accept: "text/html", signal });
  cancel?.throwIfAborted();
  if ("fault" in document) throw unreadable(url, document.fault);
  if (!/^(text\/html|application\/xhtml\+xml)\b/i.test(document.type)) {
    throw unreadable(url, `is not HTML (its type is "${clip(document.type, 60)}")`);
  }

  const page = await browser.newPage({
    viewport: VIEWPORT,
    serviceWorkers: "block",
    acceptDownloads: false,
  });
  // Closing is the only thing that stops a script that never ends.
  signal.addEventListener("abort", () => page.close().catch(() => {}));
  try {
    signal.throwIfAborted();
    page.setDefaultTimeout(0);
    const traffic = await interceptRequests(page, { url, document, signal });
    await page.goto(url, { waitUntil: "commit" });
    // A page whose network never goes idle is captured anyway.
    await page.waitForLoadState("networkidle", { timeout: SETTLING_MS }).catch(() => {});
    if (await isBlank(page)) throw blank(url, traffic);
    const content = { url, ...await readPage(page) };
    const area = { x: 0, y: 0, width: VIEWPORT.width, height: TALLEST };
    const screenshot = await page.screenshot({ fullPage: true, clip: area });
    return { content, screenshot, traffic: structuredClone(traffic) };
  } catch (error) {
    cancel?.throwIfAborted();
    if (error instanceof Failure) throw error;
    const cause = messageOf(error).split("\n")[0];
    throw unreadable(url, deadline.aborted ? `took over ${MOST_SECONDS} s` : `failed (${cause})`);
  } finally {
    await page.close();
    ended.abort();
  }
}

async function isBlank(page: Page): Promise<boolean> {
  if (await page.locator("body :visible").count() > 0) return false;
  return (await page.locator("body").allInnerTexts()).join("").trim() === "";
}

const CONTROL = /button|box$|radio|slider|switch/;

/** Playwright reads from a script world of its own, which the page's scripts cannot alter. */
async function readPage(page: Page): Promise<Omit<PageContent, "url">> {
  const body = page.locator("body").first();
  const outline = await body.ariaSnapshotJSON();
  const forms = (await page.locator("form:visible").all()).slice(0, 5)
    .map(async (form) => clip(named(await form.ariaSnapshotJSON(), CONTROL).join(", "), 300));
  return {
    forms: await Promise.all(forms),
    title: clip(await page.title(), 200),
    buttons: named(outline, /^button$/),
    links: named(outline, /^link$/),
    text: clip(await body.innerText(), 3_000),
  };
}

/** The first 20 names that a role has in an accessibility tree. */
function named(outline: unknown, role: RegExp): string[] {
  const within = (nodes: unknown): string[] =>
    [nodes].flat().filter(isRecord).flatMap((node) => [
      ...node.name && role.test(String(node.role)) ? [clip(String(node.name), 60)] : [],
      ...within(node.children),
    ]);
  return [...new Set(within(outline))].slice(0, 20);
}

function blank(url: string, { refused }: Traffic): Failure {
  const first = refused.find(({ kind }) => kind === "navigation") ?? refused[0];
  return new Failure({
    code: "unreadable-page",
    message: `Cannot capture ${url}: it shows nothing` +
      (first ? `, and its ${first.kind} to ${first.url} was refused` : ""),
    hint: "A page must draw itself with the styles, scripts and images of its own origin.",
  });
}

function unreadable(url: string, fault: string): Failure {
  return new Failure({
    code: "unreadable-page",
    message: `Cannot capture ${url}: it ${fault}`,
    hint: fault.startsWith("redirects")
      ? "Only an address that you give is opened. If that one is meant, ask again with it."
      : 'It must open with no login. Once it does, go on with "tieout ask --resume".',
  });
}

const ALLOWED_KINDS = ["stylesheet", "script", "image", "font"];
const MOST_FILES = 200;
const MOST_LISTED = 50;
const LONGEST_ADDRESS = 200;
const NEVER = "never allowed";

/** The lists stop at 50 entries, and the counts do not. */
interface Traffic {
  loaded: string[];
  loaded_count: number;
  refused: { kind: string; url: string; reason: string }[];
  refused_count: number;
}

interface Visit {
  url: string;
  document: { type: string; body: Buffer };
  signal: AbortSignal;
}

/** Answers every request of the page and of what it opens. The result fills as they come. */
async function interceptRequests(page: Page, { url, document, signal }: Visit): Promise<Traffic> {
  const traffic: Traffic = { loaded: [], loaded_count: 0, refused: [], refused_count: 0 };
  const refuse = (kind: string, { url, reason }: { url: string; reason: string }) => {
    if (++traffic.refused_count > MOST_LISTED) return;
    const short = (text: string) => clip(text, LONGEST_ADDRESS);
    traffic.refused.push({ kind, url: short(url), reason: short(reason) });
  };
  let files = 0;

  /** Undefined if the request is refused. */
  async function fileFor(request: Request) {
    const [kind, address] = [kindOf(request, page), request.url()];
    const reason = refusalReason(request, { kind, url }) ??
      (++files > MOST_FILES ? `past ${MOST_FILES} files` : undefined);
    if (reason) return refuse(kind, { url: address, reason });
    const file = await download(address, { accept: request.headers().accept ?? "*/*", signal });
    if ("fault" in file) return refuse(kind, { url: address, reason: file.fault });
    if (++traffic.loaded_count <= MOST_LISTED) traffic.loaded.push(clip(address, LONGEST_ADDRESS));
    return file;
  }

  // A browser asks again for a file that it failed to preload.
  const answers = new Map<string, ReturnType<typeof fileFor>>();
  const answerTo = (request: Request) => {
    const key = `${request.method()} ${kindOf(request, page)} ${request.url()}`;
    return answers.getOrInsertComputed(key, () => fileFor(request));
  };

  const context = page.context();
  let isFirst = true;
  await context.route(() => true, async (route) => {
    const answer = isFirst ? document : answerTo(route.request());
    isFirst = false;
    const file = await answer;
    // With any other error code, a page that tried to navigate would be replaced by an error page.
    const done = file
      ? route.fulfill({ contentType: file.type, body: file.body })
      : route.abort("aborted");
    await done.catch(() => {/* Whatever asked has been closed. */});
  });
  await context.routeWebSocket(() => true, (socket) => {
    refuse("websocket", { url: socket.url(), reason: NEVER });
  });
  page.on("console", (message) => {
    if (!message.text().startsWith("Service Worker registration blocked")) return;
    refuse("service worker", { url, reason: NEVER });
  });
  return traffic;
}

function kindOf(request: Request, page: Page): string {
  if (!request.isNavigationRequest()) return request.resourceType();
  try {
    const frame = request.frame();
    return frame === page.mainFrame() ? "navigation" : frame.page() === page ? "frame" : "popup";
  } catch {
    // A popup has no frame until its first request is answered.
    return "popup";
  }
}

function refusalReason(request: Request, { kind, url }: { kind: string; url: string }) {
  if (!ALLOWED_KINDS.includes(kind) || request.method() !== "GET") return NEVER;
  if (new URL(request.url()).origin !== new URL(url).origin) return "another origin";
}

const USUAL_NAMES = ["chromium", "chromium-browser", "google-chrome"];

// Interception alone misses preconnects, DNS prefetches, a worker's sockets and WebRTC.
const NO_NETWORK = [
  // This covers a numeric address too.
  "--host-resolver-rules=MAP * ~NOTFOUND",
  "--no-proxy-server",
  // Chrome reads the first, and its headless shell the second.
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
];

/** `path` is `copilot.browser`, which is relative to the `project`. Throws a `Failure`. */
export async function launchBrowser(
  { path, project }: { path?: string; project: string },
): Promise<Browser> {
  const places = path === undefined ? placesOnPath() : [resolve(project, path)];
  const executablePath = places.find((place) => existsSync(place));
  if (executablePath === undefined) {
    throw noBrowser(
      path === undefined
        ? `The pages need a browser, and none of these is on the PATH: ${USUAL_NAMES.join(", ")}`
        : `There is no browser at ${places[0]}`,
    );
  }
  // Chromium has no sandbox for root.
  const options = { executablePath, args: NO_NETWORK, chromiumSandbox: Deno.uid() !== 0 };
  return await chromium.launch(options).catch(({ message }: Error) => {
    if (!/sandboxing failed/.test(message)) throw noBrowser(`${executablePath} did not start`);
    throw noBrowser(
      `${executablePath} cannot start its sandbox on this system`,
      "For pages that you trust, set copilot.browser to a script that runs it with --no-sandbox.",
    );
  });
}

function placesOnPath(): string[] {
  const folders = (Deno.env.get("PATH") ?? "").split(delimiter).filter(Boolean);
  return USUAL_NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
}

function noBrowser(
  message: string,
  hint = "Install Chromium or Chrome, and give its path as copilot.browser in tieout.config.ts.",
): Failure {
  return new Failure({ code: "no-browser", message, hint });
}
