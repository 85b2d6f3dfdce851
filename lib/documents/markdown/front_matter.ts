/** The block of settings, between two lines of dashes, with which a Markdown file may open. */

import type { Span } from "../document.ts";

const BLOCK =
  /^\uFEFF?---[ \t]*\r?\n(?=(?:#.*\r?\n)*[\w.-]+:\s)((?:.*\r?\n)*?)(?:---|\.\.\.)[ \t]*(?=\r?\n|$)/d;
/** What cannot be a line of YAML settings. Text between two rules must not pass for them. */
const OTHER_LINE = /^(?![\w.-]+:(?:\s|$)|[\s#]|- |$)|^\s*(?:```|~~~)/m;
const ENTRY = /^([\w.-]+):(.*(?:\r?\n(?![\w.-]+:).*)*)/dgm;

/** A site shows these to its readers. */
const SHOWN = /^(?:(?:sub)?title|headline|description|summary|abstract|excerpt|lede|teaser)$/i;

export interface FrontMatter {
  /** Where its closing line ends. */
  end: number;
  /** Each top-level setting's value. One that `isProse` may state a finding. */
  values: (Span & { isProse: boolean })[];
}

export function frontMatterOf(source: string): FrontMatter | undefined {
  const found = BLOCK.exec(source);
  if (!found || OTHER_LINE.test(found[1]!)) return;
  const [offset] = found.indices![1]!;
  const values = Array.from(
    found[1]!.matchAll(ENTRY),
    ({ 1: key = "", 2: value = "", indices }) => ({
      start: offset + indices![2]![0] + value.length - value.trimStart().length,
      end: offset + indices![2]![0] + value.trimEnd().length,
      isProse: SHOWN.test(key) || /^.*(?:\p{Sc}\s?\d|\d\s?%)/u.test(value),
    }),
  );
  return { end: found[0].length, values: values.filter(({ start, end }) => start < end) };
}

/** The source with spaces in place of its front matter, so that every offset holds. */
export function withoutFrontMatter(source: string): string {
  const { end = 0 } = frontMatterOf(source) ?? {};
  return source.slice(0, end).replaceAll(/[^\r\n\uFEFF]/g, " ") + source.slice(end);
}
