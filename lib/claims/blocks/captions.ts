/** What a reader sees of a caption, and of the claims that no data stands behind. */

import type { ClaimResult } from "../../core/result.ts";
import type { Run } from "../../documents/document.ts";

/** What is added to a claim wherever it is published, by the offset at which its text ends. */
export function caveatsOf(claims: readonly ClaimResult[]): Map<number, string> {
  return new Map(claims.flatMap((claim) => {
    const caveat = caveatOn(claim);
    return caveat ? claim.occurrences.map(({ end }) => [end, ` (${caveat})`] as const) : [];
  }));
}

/** Undefined unless it is an assumption or from outside, or quotes a claim that no data stands behind. */
export function caveatOn(
  { verdict, quoted, source }: Pick<ClaimResult, "verdict" | "quoted" | "source">,
): string | undefined {
  if (source !== undefined) return `source: ${source.replaceAll(/[\s\p{Cc}]+/gu, " ")}`;
  const original = quoted?.verdict ?? verdict;
  if (original === "assumption") return "assumption";
  if (!quoted || original === "ok") return;
  return original === "mismatch" ? "quoted; found wrong" : "quoted; not verified";
}

/** The very text whose numbers were read, so that no other can be shown. */
export function plainText({ text, origins }: Run, caveats: ReadonlyMap<number, string>): string {
  return origins.map(({ end }, index) =>
    text.charAt(index) + (origins[index + 1]?.end === end ? "" : caveats.get(end) ?? "")
  ).join("").replaceAll(/[ \t]+/g, " ").trim();
}
