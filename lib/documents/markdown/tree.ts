/** The syntax tree of a Markdown document. */

import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import type { Block, Span } from "../document.ts";
import { markLength } from "./characters.ts";
import { withoutFrontMatter } from "./front_matter.ts";

type Root = ReturnType<typeof fromMarkdown>;
export type Nodes = Root | Root["children"][number];

export function parse(source: string): Nodes {
  return parseWithout([], source);
}

const INLINE = [
  ...["attention", "strikethrough", "codeText", "htmlText", "autolink", "labelEnd"],
  ...["emailAutolink", "protocolAutolink", "wwwAutolink"],
  ...["gfmFootnoteCall", "gfmPotentialFootnoteCall"],
];

/** Parses only the blocks. What is in a paragraph stays text. */
export function parseBlocks(source: string): Nodes {
  return parseWithout(INLINE, source);
}

function parseWithout(constructs: string[], source: string): Nodes {
  return fromMarkdown(withoutFrontMatter(source), {
    // One tilde means "about". The transforms would make links that have no position.
    extensions: [gfm({ singleTilde: false }), { disable: { null: constructs } }],
    mdastExtensions: gfmFromMarkdown().map((extension) => ({ ...extension, transforms: [] })),
  });
}

const NOT_INLINE = [
  ...["blockQuote", "codeFenced", "codeIndented", "definition", "headingAtx", "list"],
  ...["thematicBreak", "htmlFlow", "htmlText", "labelStartImage"],
];

/** Parses one line that has emphasis, code and links. Any other markup is text: "# of rides". */
export function parseInline(source: string): Nodes {
  return fromMarkdown(source, { extensions: [{ disable: { null: NOT_INLINE } }] });
}

/** Where a node was written. The parser counts its offsets from after a byte-order mark. */
export function spanOfNode({ position }: Nodes, source: string): Span {
  const shift = markLength(source);
  return { start: (position?.start.offset ?? 0) + shift, end: (position?.end.offset ?? 0) + shift };
}

interface Visit {
  node: Nodes;
  parent?: Nodes;
  /** The sibling before it. */
  previous?: Nodes;
  leaving?: boolean;
}

/** Enters and leaves each node in reading order, without recursion: a draft may nest deeply. */
export function* walk(tree: Nodes): Generator<Visit> {
  const pending: Visit[] = [{ node: tree }];
  for (let visit = pending.pop(); visit; visit = pending.pop()) {
    yield visit;
    const { node, leaving } = visit;
    if (leaving || !("children" in node)) continue;
    pending.push({ node, leaving: true });
    for (let i = node.children.length - 1; i >= 0; i--) {
      pending.push({ node: node.children[i]!, parent: node, previous: node.children[i - 1] });
    }
  }
}

export function definitionsOf(tree: Nodes): Map<string, string> {
  const urls = new Map<string, string>();
  for (const { node } of walk(tree)) {
    if (node.type === "definition" && !urls.has(node.identifier)) {
      urls.set(node.identifier, node.url);
    }
  }
  return urls;
}

/** The kind of a fenced `chart` or `table`. */
export function blockKindOf(node: Nodes): Block["kind"] | undefined {
  const name = node.type === "code" ? node.lang?.toLowerCase() : undefined;
  return name === "chart" || name === "table" ? name : undefined;
}

/** Whether its children are paragraphs and the like, and not words. */
export function holdsBlocks(node: Nodes | undefined): boolean {
  return ["root", "blockquote", "listItem", "footnoteDefinition"].includes(node?.type ?? "root");
}
