/** Raw HTML in a draft: what a browser would show of it, and the text inside its tags. */

import { append, GAP, type MappedText, type Span } from "../document.ts";
import { charactersOf } from "./characters.ts";

const MARKUP = /<!--[^]*?(?:-->|$)|<\/?([a-z][a-z\d-]*)(?:\s(?:"[^"<]*"|'[^'<]*'|[^<>"'])*|\/)?>/gi;
const ATTRIBUTE = /\s([\w:-]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)/dg;

/** These change only how text looks, so `1<b>2</b>` is twelve. */
const STYLING = /^(?:a|abbr|b|big|code|em|font|i|ins|kbd|mark|small|span|strong|u|wbr)$/i;
const LAYOUT = /^(?:border|class|colspan|height|id|name|rowspan|style|width)$/i;
const TARGET = /^(?:href|src)$/i;

interface HiddenSpan extends Span {
  isComment?: boolean;
  /** It is the address of a link or an image. */
  isTarget?: boolean;
}

/**
 * Adds the visible text of the HTML at `span` to `mapped`. Returns the spans of the text that
 * is not visible: comments, and attributes such as `alt`.
 */
export function appendHtml(
  mapped: MappedText,
  { source, span }: { source: string; span: Span },
): HiddenSpan[] {
  const apart: HiddenSpan[] = [];
  let done = span.start;
  const appendUpTo = (end: number) => {
    const characters = charactersOf({ source, span: { start: done, end }, syntax: "html" });
    for (const character of characters) append(mapped, character);
  };
  for (const found of source.slice(span.start, span.end).matchAll(MARKUP)) {
    const [markup, tag] = found;
    const start = span.start + found.index;
    const origin = { start, end: start + markup.length };
    appendUpTo(start);
    done = origin.end;
    if (tag === undefined) {
      apart.push({ start: start + "<!--".length, end: origin.end, isComment: true });
    } else {
      append(mapped, { text: standInFor(markup, tag), origin });
      for (const value of attributeValues(markup, start)) apart.push(value);
    }
  }
  appendUpTo(span.end);
  return apart;
}

function standInFor(markup: string, tag: string): string {
  if (STYLING.test(tag)) return "";
  return /^<sup\b/i.test(markup) ? "^" : GAP;
}

function* attributeValues(tag: string, offset: number): Generator<HiddenSpan> {
  for (const found of tag.matchAll(ATTRIBUTE)) {
    const [start, end] = found.indices?.[2] ?? [0, 0];
    const [, name = "", value = ""] = found;
    if (LAYOUT.test(name)) continue;
    const quote = /^["']/.test(value) ? 1 : 0;
    yield { start: offset + start + quote, end: offset + end - quote, isTarget: TARGET.test(name) };
  }
}
