/** An engine's text for a value, as the cell that every other engine gives for it. */

export { exactNumber } from "../sources/typing/exact.ts";

/** From a timestamp in UTC. Any fraction has at least three digits, and no further zeros at its end. */
export function spellTimestamp(text: string): string {
  return text.replace(/\+00$/, "").replace(/\.(\d+)$/, (_, fraction: string) => {
    const digits = fraction.replace(/0+$/, "");
    return digits && `.${digits.padEnd(3, "0")}`;
  });
}
