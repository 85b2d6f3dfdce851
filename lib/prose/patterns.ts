/**
 * The config's `set_aside` patterns, such as "Store #". They are words and not regular expressions,
 * so none can take long to match, and each must have a word that picks its numbers out.
 */

import type { Span } from "../documents/document.ts";
import { tokensOf } from "./terms.ts";

/** Why a pattern cannot be used, if it cannot. */
export function faultOfPattern(pattern: string): string | undefined {
  if (!/[#\d]/.test(pattern)) return "has no # and no digit, so it matches no number";
  const isNamed = tokensOf(pattern).some(({ kind, word }) => kind === "word" && word !== "%");
  if (!isNamed) return "has no word of its own, so it would set aside numbers of every kind";
}

/** Digits with the marks between them: 12, 4.2, 10-14. It gives none of them back once it has matched. */
const NUMBER = String.raw`\d{1,20}(?:[-.,/]\d{1,20}){0,5}(?![-.,/]?\d)`;

const compiled = new Map<string, RegExp>();

/** Case and the length of a space make no difference. */
export function findPattern(pattern: string, text: string): Span[] {
  const expression = compiled.getOrInsertComputed(pattern, () => {
    // Of "##", the first is the sign itself, as in "ticket #123".
    const parts = pattern.trim().split(/(#(?!#)|\s+)/)
      .map((part, i) => i % 2 === 0 ? RegExp.escape(part) : part === "#" ? NUMBER : "\\s+");
    return new RegExp(String.raw`(?<![\p{L}\p{N}])${parts.join("")}(?![\p{L}\p{N}])`, "giu");
  });
  return Array.from(text.matchAll(expression), ({ index, 0: { length } }) => (
    { start: index, end: index + length }
  ));
}
