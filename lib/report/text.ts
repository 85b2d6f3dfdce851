/**
 * Makes users' text safe to show: it cannot move the cursor, reorder a line or command a CI runner.
 */

/** Also the bracket of `##[` and `##vso[`, which CI runners obey anywhere in a line. */
const UNSAFE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}\ufffe\uffff]|\[(?<=##[a-z]*\[)/gu;
const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

export const LINE_BREAK = /\r\n?|\n/;

/** The text on one line, with each unsafe character written as its JSON escape. */
export function oneLine(text: string): string {
  return text.replace(UNSAFE, (character) => SHORT_ESCAPES[character] ?? escape(character));
}

/**
 * A draft's text in the order in which it was checked. Under a right-to-left override, a reader would
 * see 253 as 352. The left-to-right mark cannot do that, and keeps a sign beside its number.
 */
export function inWrittenOrder(text: string): string {
  return text.replace(/(?!\u200e)\p{Bidi_Control}/gu, "");
}

/** The safe lines of a text whose line breaks matter, such as SQL. */
export function linesOf(text: string): string[] {
  return text.trimEnd().split(LINE_BREAK).map((line) => oneLine(line.replaceAll("\t", "  ")));
}

/** Ends each line. None may start with `::`, even indented: GitHub Actions would obey it. */
export function joinLines(lines: readonly string[]): string {
  return lines.map((line) => `${line.replace(/(?<=^\s*):(?=:)/, escape).trimEnd()}\n`).join("");
}

/** Prefixes each line with a bar, so that it cannot be mistaken for tieout's own output. */
export function quoted(text: string): string[] {
  return linesOf(text).map((line) => `| ${line}`);
}

export function indent(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

/** Shortens a text to `most` characters, the last of them an ellipsis. */
export function clip(text: string, most: number): string {
  const characters = Array.from(text.slice(0, 2 * most + 1));
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}

function escape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Indented JSON that is also safe on a terminal. Its escapes parse back to the same value. */
export function renderJson(value: unknown): string {
  return joinLines(JSON.stringify(value, null, 2).split("\n").map(oneLine));
}
