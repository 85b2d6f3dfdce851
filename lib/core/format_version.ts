/** A stored format's `version`. Only a change that earlier readers would misread raises it. */

import { isRecord } from "./declared.ts";
import type { Diagnostic, Place } from "./diagnostic.ts";

/** The problem with `stored` if its version is later than `known`: a newer tieout wrote it. */
export function newerFormat(
  stored: unknown,
  { subject, known, place }: { subject: string; known: number; place?: Place },
): Diagnostic | undefined {
  const version = isRecord(stored) && stored.version;
  if (typeof version !== "number" || version <= known) return;
  const message = `${subject} has version ${version}, which needs a newer tieout`;
  return { code: "newer-format", message, ...place && { place }, hint: "Upgrade tieout." };
}
