/** Finds where in the Markdown each character that a reader sees was written. */

import { fromMarkdown } from "mdast-util-from-markdown";
import { partitionPoint } from "../../core/partition_point.ts";
import { append, type MappedText, type Span, spanOf } from "../document.ts";

/** What stands for another character: escapes and entities in prose, entities in HTML. */
const ENCODED = {
  prose: /\\[!-/:-@[-`{-~]|&#?\w{1,31};/y,
  html: /&#?\w{1,31};/y,
  code: /(?!)/y,
};

interface Written {
  source: string;
  span: Span;
  syntax: keyof typeof ENCODED;
}

/** The characters of a stretch of source, each escape or entity as what it stands for. */
export function* charactersOf(
  { source, span, syntax }: Written,
): Generator<{ text: string; origin: Span }> {
  const encoded = ENCODED[syntax];
  for (let start = span.start; start < span.end;) {
    encoded.lastIndex = start;
    const code = encoded.exec(source)?.[0];
    const decoded = code === undefined ? undefined : decode(code);
    const plain = String.fromCodePoint(source.codePointAt(start) ?? 0);
    const end = start + (code !== undefined && decoded !== code ? code : plain).length;
    yield {
      text: decoded !== undefined && decoded !== code ? decoded : plain,
      origin: { start, end },
    };
    start = end;
  }
}

/**
 * Adds a node's `value`, finding each character in the source. The parser drops some of what was
 * written, such as indents and `>` marks, and so does this. Nothing of `value` is ever dropped.
 */
export function appendAligned(mapped: MappedText, written: Written & { value: string }): void {
  const { value, span } = written;
  let done = 0;
  for (const { text, origin } of charactersOf(written)) {
    const isSameSpace = /^\s$/.test(text) && value[done] === " ";
    const isReplaced = text === "\0" && value[done] === "\uFFFD";
    if (!value.startsWith(text, done) && !isSameSpace && !isReplaced) continue;
    append(mapped, { text: value.slice(done, done + text.length), origin });
    done += text.length;
  }
  append(mapped, { text: value.slice(done), origin: span });
}

function decode(code: string): string {
  if (code.startsWith("\\")) return code.slice(1);
  const [paragraph] = fromMarkdown(code).children;
  const node = paragraph?.type === "paragraph" ? paragraph.children[0] : undefined;
  return node?.type === "text" ? node.value : code;
}

/** Gives the line and column of any offset, both from 1. A byte-order mark takes no column. */
export function locator(source: string): (offset: number) => { line: number; column: number } {
  const breaks = source.matchAll(/\r\n?|\n/g);
  const starts = [markLength(source), ...breaks.map((found) => spanOf(found).end)];
  return (offset) => {
    const line = Math.max(1, partitionPoint(starts, (start) => start <= offset));
    return { line, column: offset - (starts[line - 1] ?? 0) + 1 };
  };
}

/** 1 if `source` opens with a byte-order mark. */
export function markLength(source: string): number {
  return source.startsWith("\uFEFF") ? 1 : 0;
}
