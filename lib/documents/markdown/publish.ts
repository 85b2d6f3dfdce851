/**
 * Makes a draft's Markdown fit to publish by editing its text, so that whatever tieout does not
 * know (front matter, mathematics, citation keys) stays as it was written.
 */

import { gfmToMarkdown } from "mdast-util-gfm";
import { toMarkdown } from "mdast-util-to-markdown";
import type { BlockResult } from "../../core/result.ts";
import type { Span } from "../document.ts";
import { charactersOf } from "./characters.ts";
import { frontMatterOf } from "./front_matter.ts";
import { parsed } from "./reader.ts";
import {
  blockKindOf,
  definitionsOf,
  holdsBlocks,
  type Nodes,
  parse,
  spanOfNode,
  walk,
} from "./tree.ts";

type Node<Type> = Extract<Nodes, { type: Type }>;
type Replacement = Span & { text: string };

export interface Publishing {
  /** Links to `#name` that leave only their text. */
  unlinked: ReadonlySet<string>;
  /** Plain text to add, by offset. */
  notes: ReadonlyMap<number, string>;
  /** What takes the place of each fenced `chart` or `table`, in order. */
  blocks: readonly BlockResult[];
  /** The address at which the caller keeps a chart's picture. */
  imageOf(block: BlockResult): string;
  /** Takes out the characters that must not be published. */
  cleaned(text: string): string;
}

/** Past this many rounds of edits, a draft is nesting its markup on purpose. */
const MOST_ROUNDS = 6;

/** Comments and unsafe links are left out, and other HTML stays text. */
export function publishMarkdown(source: string, publishing: Publishing): string {
  const { notes, blocks } = publishing;
  const write = noteWriter(source);
  const noted = [...notes].filter(([at]) =>
    !blocks.some(({ start, end }) => start < at && at <= end)
  )
    .map(([at, note]) => ({ start: at, end: at, text: write(note, at) }));
  let text = replaced(source, noted);
  // Taking out a link or a comment can join its neighbours into new markup, so the result is read again.
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const edits = editsOf(text, { ...publishing, blocks: round === 0 ? blocks : [] });
    const edited = withoutHidden(replaced(text, edits), publishing);
    if (edited === text) return `${text.replace(/^\uFEFF?(?:[ \t]*\r?\n)*/, "").trimEnd()}\n`;
    text = edited;
  }
  return `${text.replaceAll("<", "&lt;").replaceAll("]", "&#93;").trimEnd()}\n`;
}

/** Code and front matter have no escapes, so there a note does without the marks that could end them. */
function noteWriter(source: string): (note: string, at: number) => string {
  const { end: frontEnd = 0 } = frontMatterOf(source) ?? {};
  const isCode = new Uint8Array(source.length + 1);
  for (const { node, leaving } of walk(parsed(source).tree)) {
    if (leaving || node.type !== "code" && node.type !== "inlineCode") continue;
    const { start, end } = spanOfNode(node, source);
    isCode.fill(1, start + 1, end + (node.type === "code" ? 1 : 0));
  }
  return (note, at) => {
    if (at > frontEnd && !isCode[at]) return escaped(note);
    const plain = note.replaceAll(/[\\`[\]<>|"]/g, "").replaceAll("'", "’");
    // In YAML, a colon before a space starts a mapping, and a # after one a comment.
    return at > frontEnd ? plain : plain.replaceAll(/:(?= )/g, " -").replaceAll(/ #+/g, " ");
  };
}

function editsOf(source: string, publishing: Publishing): Replacement[] {
  const body = editsIn(parsed(source).tree, { ...publishing, source });
  const front = frontMatterOf(source);
  if (!front) return body;
  // A renderer that knows no front matter takes it for Markdown, so it must be safe as that too.
  const settings = source.slice(0, front.end).replace("---", "***");
  const edits = editsIn(parse(settings), { ...publishing, source: settings, isSettings: true });
  return [...edits, ...body];
}

function editsIn(
  tree: Nodes,
  { source, isSettings, unlinked, blocks, imageOf }: Publishing & {
    source: string;
    isSettings?: boolean;
  },
): Replacement[] {
  const targets = definitionsOf(tree);
  const isDropped = (url = "") =>
    (url.startsWith("#") && unlinked.has(url.slice(1))) || !isSafe(url);
  const edits: Replacement[] = [];
  let drawn = 0;
  for (const { node, parent, leaving } of walk(tree)) {
    if (leaving) continue;
    const span = spanOfNode(node, source);
    const block = blockKindOf(node) && blocks[drawn++];
    if (block) {
      const children = blockNodes(block, imageOf);
      edits.push(asBlock(markdownOf({ type: "root", children }), { source, span }));
    } else if (node.type === "link" || node.type === "linkReference") {
      const url = node.type === "link" ? node.url : targets.get(node.identifier);
      if (isDropped(url)) edits.push(...withoutLink(node, source));
    } else if (node.type === "definition" && isDropped(node.url)) {
      edits.push({ ...span, text: "" });
    } else if (node.type === "html" && !/^<br\s*\/?>$/i.test(node.value)) {
      const shown = (isSettings ? source.slice(span.start, span.end) : node.value)
        .replaceAll(/<!--[^]*?(?:-->|$)/g, "");
      // YAML has no backslash before a bracket.
      const text = isSettings
        ? shown.replaceAll("<", "&lt;")
        : holdsBlocks(parent)
        ? markdownOf(paragraph(words(shown.trim())))
        : escaped(words(shown).value);
      edits.push(
        holdsBlocks(parent) && !isSettings ? asBlock(text, { source, span }) : { ...span, text },
      );
    } else if (node.type === "text") {
      for (const { index } of source.slice(span.start, span.end).matchAll(TAG_START)) {
        const start = span.start + index;
        edits.push({ start, end: start + 1, text: "&lt;" });
      }
    }
  }
  return edits;
}

/** A laxer renderer may take it for a tag. That of `$a<b$` is left for mathematics. */
const TAG_START = /<(?<=(?<!\\)(?:\\\\)*<)(?=[A-Za-z/!?])(?![^<>=\n$]{1,60}\$)/g;

/** What opens a list, a quote, a heading or a fence, up to the character that must be escaped. */
const BLOCK_START = /^(?:\d{1,9}(?=[.)](?:\s|$))|(?=[-+*](?:\s|$)|#{1,6}\s|>|~~~|[-=]+\s*$))/;

function withoutLink(link: Node<"link" | "linkReference">, source: string): Replacement[] {
  const { start, end } = spanOfNode(link, source);
  const [first, last] = [link.children[0], link.children.at(-1)];
  if (!first || !last) return [{ start, end, text: "" }];
  const inner = { start: spanOfNode(first, source).start, end: spanOfNode(last, source).end };
  const edits = [{ start, end: inner.start, text: "" }, { start: inner.end, end, text: "" }];
  // "[256](#C1). That is" must not become the 256th item of a list.
  if (!/(?:^|\n)(?:[ \t>]|[-+*] |\d+[.)] )*$/.test(source.slice(Math.max(0, start - 80), start))) {
    return edits;
  }
  const length = inner.end - inner.start;
  const line = source.slice(inner.start, inner.end) + source.slice(end, end + 20).split("\n")[0];
  const marker = BLOCK_START.exec(line)?.[0].length;
  if (marker === undefined) return edits;
  const at = marker < length ? inner.start + marker : end + marker - length;
  return [...edits, { start: at, end: at, text: "\\" }];
}

/** In the list or quote that the span is in, and apart from the text above and below it. */
function asBlock(markdown: string, { source, span }: { source: string; span: Span }): Replacement {
  const lineStart = source.lastIndexOf("\n", span.start - 1) + 1;
  const opening = span.start === 0 ? "" : source.slice(lineStart, span.start);
  const margin = opening.replace(/\[\^.*\]:\s*/, "    ").replaceAll(/[^>\s]/g, " ");
  const isItem = /[^>\s]/.test(opening);
  const above = source.slice(Math.max(0, lineStart - 200), lineStart);
  const below = source.slice(span.end, span.end + 200);
  const gapAbove = isItem || /(?:^|\n)[>\s]*\n$|^$/.test(above) || markdown === "" ? "" : "\n";
  const gapBelow = /^[^\n]*(?:\n[> \t\r]*(?:\n|$)|$)/.test(below) || markdown === "" ? "" : "\n";
  return { ...span, text: (gapAbove + markdown + gapBelow).replaceAll("\n", `\n${margin}`) };
}

/** Characters that are written as entities too. */
function withoutHidden(source: string, { cleaned }: Publishing): string {
  return cleaned(source).replaceAll(/&(?:#x?[\da-f]{1,8}|[a-z]{3});/gi, (entity) => {
    const span = { start: 0, end: entity.length };
    const [first] = charactersOf({ source: entity, span, syntax: "html" });
    return first && cleaned(first.text) === "" ? "" : entity;
  });
}

function replaced(source: string, edits: Replacement[]): string {
  let [result, done] = ["", 0];
  for (const { start, end, text } of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += source.slice(done, start) + text;
    done = Math.max(done, end);
  }
  return result + source.slice(done);
}

/** Plain text as Markdown, for the middle of a line. */
function escaped(text: string): string {
  return text.replaceAll(/[\\`*[\]<|~]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&");
}

function markdownOf(node: Nodes): string {
  return toMarkdown(node, { extensions: [gfmToMarkdown()] }).trimEnd();
}

function isSafe(url: string): boolean {
  return /^(?:https?|mailto|tel):$/.test(
    URL.parse(url, "https://relative.invalid")?.protocol ?? "",
  );
}

/** A chart's picture holds its own title and note. */
function blockNodes(
  block: BlockResult,
  imageOf: Publishing["imageOf"],
): Node<"paragraph" | "table">[] {
  const { kind, step, status, message, title, note, table } = block;
  if (status !== "ok") return [paragraph(words(`This ${kind} cannot be shown. ${message}`))];
  if (!table) {
    const alt = [title || `Chart of ${step}`, note].filter(Boolean).join(". ");
    return [paragraph({ type: "image", url: imageOf(block), alt })];
  }
  const rows = [table.columns.map(({ label }) => label), ...table.rows];
  return [
    ...title ? [paragraph({ type: "strong", children: [words(title)] })] : [],
    {
      type: "table",
      align: table.columns.map(({ align }) => align),
      children: rows.map((cells) => ({
        type: "tableRow",
        children: cells.map((cell) => ({ type: "tableCell", children: [words(cell)] })),
      })),
    },
    ...note ? [paragraph(words(note))] : [],
  ];
}

function paragraph(child: Node<"paragraph">["children"][number]): Node<"paragraph"> {
  return { type: "paragraph", children: [child] };
}

function words(text: string): Node<"text"> {
  return { type: "text", value: text.replaceAll(/\s*\p{Cc}[\s\p{Cc}]*/gu, " ") };
}
