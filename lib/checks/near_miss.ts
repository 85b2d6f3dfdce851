/** Hints for differences that are hard to see: padding, letter case and float noise. */

import { showValue, type Value } from "../core/value.ts";

/** Says how the first of `found` that nearly equals one of `wanted` differs from it. */
export function nearMissHint(
  found: readonly (Value | undefined)[],
  wanted: readonly Value[],
): string | undefined {
  for (const value of found) {
    for (const target of wanted) {
      const hint = value === undefined || value === target ? undefined : nearMiss(value, target);
      if (hint) return hint;
    }
  }
}

function nearMiss(value: Value, target: Value): string | undefined {
  const differs = `${showValue(value)} differs from ${showValue(target)} only by`;
  if (typeof value === "number" && typeof target === "number") {
    const isNoise =
      Math.abs(value - target) <= 1e-12 * Math.max(1, Math.abs(value), Math.abs(target));
    return isNoise ? `${differs} float noise: round() it.` : undefined;
  }
  if (typeof value !== "string" || typeof target !== "string") return;
  if (value.trim() === target.trim()) return `${differs} padding: trim() it.`;
  if (value.toLowerCase() === target.toLowerCase()) {
    return `${differs} letter case: use lower() or upper().`;
  }
  if (value.trim().toLowerCase() === target.trim().toLowerCase()) {
    return `${differs} padding and letter case: trim() it, and use lower() or upper().`;
  }
}
