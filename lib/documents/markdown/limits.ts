/**
 * Holds a draft to its limits. The Markdown parser takes quadratic time over a paragraph's marks and
 * a line's markers, so each measure is taken before the stage of parsing that it protects.
 */

import { type Limit, LIMITS, requireWithin } from "../../core/limits.ts";
import { locator } from "./characters.ts";
import { blockKindOf, type Nodes, parseBlocks, walk } from "./tree.ts";

const LINE = /\S.*/g;
/** Each opens a quote, a list item or a footnote. */
const MARKER = /[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])[ \t]|\[\^[^\]\s]+\]:)/gy;
const MARK = /[*_~`<[\]]/g;

const BLANK_LINE = /\n[ \t\r]*\n/;

interface Source {
  file: string;
  text: string;
}

/** Throws a `Failure` for a text that would take too long to parse. */
export function requireParsable(source: Source): void {
  const { text, file } = source;
  requireWithin(LIMITS.draft, { of: "The draft", found: text.length, place: { file, line: 1 } });
  const refusePast = refuser(source);
  const lines = [...text.matchAll(LINE)];
  refusePast(LIMITS.draftLines, { of: "The draft", found: lines.length, at: 0 });
  for (const { 0: line, index: at } of lines) {
    refusePast(LIMITS.markdownNesting, { of: "This line", found: countIn(line, MARKER), at });
  }
  // No paragraph holds a blank line. A long stretch without one may still be a table or a list.
  const mayBeTooLong = (stretch: string) =>
    stretch.length > LIMITS.paragraph.most || countIn(stretch, MARK) > LIMITS.marks.most;
  if (text.split(BLANK_LINE).some(mayBeTooLong)) requireWithinLimits(parseBlocks(text), source);
}

/** Throws a `Failure` if a paragraph of the tree is too long, or anything nests too deeply. */
export function requireWithinLimits(tree: Nodes, source: Source): void {
  const refusePast = refuser(source);
  const paragraph = "The text that starts here";
  for (const { node, depth } of levelsOf(tree)) {
    const [at = 0, end] = [node.position?.start.offset, node.position?.end.offset];
    refusePast(LIMITS.markdownNesting, { of: "This line", found: depth, at });
    if (!["paragraph", "heading", "tableCell"].includes(node.type) && !blockKindOf(node)) continue;
    const written = source.text.slice(at, end);
    refusePast(LIMITS.paragraph, { of: paragraph, found: written.length, at });
    const marks = countIn(written, MARK);
    refusePast(LIMITS.marks, { of: paragraph, found: marks, at });
    if (depth + marks <= LIMITS.markdownNesting.most) continue;
    const inner = levelsOf(node).reduce((most, one) => Math.max(most, one.depth), 0);
    refusePast(LIMITS.markdownNesting, { of: paragraph, found: depth + inner, at });
  }
}

function refuser({ file, text }: Source) {
  const locate = locator(text);
  return (limit: Limit, { of, found, at }: { of: string; found: number; at: number }) =>
    requireWithin(limit, { of, found, place: { file, line: locate(at).line } });
}

function countIn(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

const NESTS = ["blockquote", "listItem", "footnoteDefinition", "emphasis", "strong", "link"];

/** Each node, with how many levels of quotes, lists and emphasis it is or is inside. */
function* levelsOf(tree: Nodes): Generator<{ node: Nodes; depth: number }> {
  let depth = 0;
  for (const { node, leaving } of walk(tree)) {
    if (NESTS.includes(node.type)) depth += leaving ? -1 : 1;
    if (!leaving) yield { node, depth };
  }
}
