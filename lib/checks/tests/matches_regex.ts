import { z } from "zod";
import { messageOf } from "../../core/diagnostic.ts";
import { mismatch } from "../comparison.ts";
import { rowRule } from "../definition.ts";

/** An escape, a POSIX class or a special group. */
const CONSTRUCT = /\\[^]|\[:\w+:\]|\(\?[^]/g;
/** The others are missing on some engine or, like `\b`, mean something else there. */
const PORTABLE = /^(\\[dDsSwWnrt\W_]|\(\?:)$/;

/** The ranges that each shorthand stands for. Engines differ on whether `\d` takes "٣", and so on. */
const RANGES: Record<string, string> = {
  d: "0-9",
  w: "0-9A-Z_a-z",
  s: "\\t-\\r ",
  D: "\x01-/:-\u{10ffff}",
  W: "\x01-/:-@\\[-\\^`\\{-\u{10ffff}",
  S: "\x01-\x08\x0e-\x1f!-\u{10ffff}",
};

export const matchesRegex = rowRule({
  on: "column",
  args: { pattern: z.string().min(1) },
  refuse({ pattern }) {
    const foreign = pattern.match(CONSTRUCT)?.find((construct) => !PORTABLE.test(construct));
    if (foreign) {
      return {
        message: `"pattern" holds ${foreign}, which does not mean the same on every engine`,
        hint: "Keep to classes, groups, | and repeats, or use expression_is_true.",
      };
    }
    try {
      new RegExp(pattern);
    } catch (error) {
      return { message: messageOf(error), hint: 'Correct "pattern".' };
    }
  },
  holds({ column, dialect }, { pattern }) {
    if (column.type !== "text") throw mismatch(column, "a pattern");
    return dialect.matchesWhole(column.sql, withAsciiClasses(pattern));
  },
  offence: ({ column }, { pattern }) =>
    `${column.name} does not match ${column.sensitive ? "the pattern" : pattern}`,
});

function withAsciiClasses(pattern: string): string {
  return pattern.replace(/\\[^]|\[(?:\\[^]|[^\]\\])+\]/g, (part) => {
    if (part.startsWith("[")) return withRanges(part);
    const letter = part[1]!;
    if (!(letter in RANGES)) return part;
    return letter === letter.toLowerCase()
      ? `[${RANGES[letter]}]`
      : `[^${RANGES[letter.toLowerCase()]}]`;
  });
}

/** A hyphen beside a shorthand stands for itself, and must not make a range with what replaces it. */
function withRanges(characterClass: string): string {
  return characterClass.replace(
    /(-?)\\([dws])(-?)|\\[^]/gi,
    (part, before: string, letter: string | undefined, after: string) =>
      letter ? `${before && "\\-"}${RANGES[letter]}${after && "\\-"}` : part,
  );
}
