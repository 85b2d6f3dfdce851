/** Tests in a real Chromium, the one on the PATH. */

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { testNeeding } from "./support.ts";

const CHROMIUM = (Deno.env.get("PATH") ?? "").split(delimiter)
  .map((folder) => join(folder, "chromium")).find((path) => existsSync(path));

/** A test that is given Chromium's path. */
export function testWithChromiumPath(name, fn) {
  testNeeding(CHROMIUM ? undefined : "needs chromium on the PATH", name, (t) => fn(CHROMIUM, t));
}

/** A test that is given a browser. */
export function testInBrowser(name, fn) {
  testWithChromiumPath(name, async (executablePath, t) => {
    const { chromium } = await import("playwright-core");
    await using browser = await chromium.launch({ executablePath });
    await fn(browser, t);
  });
}

/**
 * Opens `url`. `requests` lists all else that the page asks for, none of which is sent, and
 * `complaints` its console errors, such as a breach of its content security policy.
 */
export async function visit(browser, url, options = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(20_000);
  const requests = [];
  const complaints = [];
  await page.route("**/*", (route) => {
    if (route.request().url() === url) return route.continue();
    requests.push(route.request().url());
    return route.abort();
  });
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  await page.goto(url);
  return { page, requests, complaints };
}
