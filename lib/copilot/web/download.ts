/**
 * Validates the addresses that a user gives, and downloads one: a GET with no cookies or redirects.
 */

import { Buffer } from "node:buffer";
import { Failure, messageOf } from "../../core/diagnostic.ts";
import { limitProblem, LIMITS } from "../../core/limits.ts";

type Download =
  | { type: string; body: Buffer }
  /** `fault` is a phrase with no subject, such as "answered 404". */
  | { fault: string; status?: number };

/** Never rejects. An abort is returned as a fault, so the caller must check its own signal. */
export async function download(
  url: string | URL,
  { accept, signal }: { accept: string; signal: AbortSignal },
): Promise<Download> {
  try {
    const response = await fetch(url, { headers: { accept }, redirect: "manual", signal });
    const { ok, status, headers, body } = response;
    if (!ok) {
      await body?.cancel();
      const target = headers.has("location") && URL.parse(headers.get("location")!, url);
      return { status, fault: target ? `redirects to ${target}` : `answered ${status}` };
    }
    const whole = await readAtMost(response, LIMITS.download.most);
    if (whole) return { type: headers.get("content-type") ?? "", body: whole };
    const size = { of: "", found: LIMITS.download.most + 1, isPartial: true };
    return { fault: limitProblem(LIMITS.download, size).message.trim() };
  } catch (error) {
    if (signal.aborted) return { fault: "did not answer in time" };
    const message = messageOf(error instanceof Error && error.cause || error);
    // The cause comes last, after layers that repeat the address.
    return { fault: `could not be reached (${message.split(": ").at(-1)})` };
  }
}

/** The whole body, or undefined as soon as it is past `most` bytes. */
export async function readAtMost({ body }: Response, most: number) {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    if ((bytes += chunk.length) > most) return;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/**
 * The two addresses of an A/B test, normalized. Throws a `Failure`, which quotes no address, since
 * one may hold a password.
 */
export function pageAddresses(given: readonly string[]): [string, string] {
  if (given.length !== 2) {
    throw invalid(
      `An A/B test has two pages, not ${given.length}`,
      "Give two addresses: first the control's, then the new page's.",
    );
  }
  const [a, b] = [addressOf(given[0]!, "first"), addressOf(given[1]!, "second")];
  if (a !== b) return [a, b];
  throw invalid(
    "Both pages have the same address",
    "Give each variant an address that always shows it, as with ?variant=b.",
  );
}

function addressOf(text: string, which: string): string {
  const url = URL.parse(text.trim());
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw invalid(
      `The ${which} page is not an http or https address`,
      "Start it with https:// or http://. To use a file, serve it on localhost.",
    );
  }
  if (url.username === "" && url.password === "") return url.href;
  throw invalid(
    `The address of the ${which} page holds a user name or a password`,
    "Leave them out: the address is saved in the session, and shown to the model.",
  );
}

function invalid(message: string, hint: string): Failure {
  return new Failure({ code: "invalid-pages", message, hint });
}
