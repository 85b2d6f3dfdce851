/** A draft as its readers get it: plain Markdown, with nothing of the checking left in it. */

import { gfmToMarkdown } from "mdast-util-gfm";
import { toMarkdown } from "mdast-util-to-markdown";
import { caveatsOf } from "../../claims/blocks/captions.ts";
import { LITERAL } from "../../claims/claim.ts";
import type { BlockResult, SessionResult } from "../../core/result.ts";
import { parsed } from "../../documents/markdown/reader.ts";
import {
  blockKindOf,
  definitionsOf,
  holdsBlocks,
  type Nodes,
  walk,
} from "../../documents/markdown/tree.ts";
import { inWrittenOrder } from "../text.ts";

type Node<Type> = Extract<Nodes, { type: Type }>;

interface Images {
  /** The address at which the caller keeps a chart's picture. */
  imageOf(block: BlockResult): string;
}

/**
 * Citations lose their links, assumptions and doubtful quotations say what they are, a table block
 * becomes a table and a chart an image. Comments are left out, and other HTML stays text.
 */
export function finalMarkdown(session: SessionResult, images: Images): string {
  const tree = structuredClone(parsed(withCaveats(session)).tree);
  const visits = [...walk(tree)];
  const fences = visits.map(({ node }) => node).filter(blockKindOf);
  const targets = definitionsOf(tree);
  const citations = new Set([LITERAL, ...session.claims.map(({ id }) => id)].map((id) => `#${id}`));
  const isDropped = (url = "") => citations.has(url) || !isSafe(url);

  const published = (node: Nodes, parent: Nodes): Nodes[] => {
    const block = blockKindOf(node) && session.blocks[fences.indexOf(node)];
    if (block) return blockNodes(block, images);
    switch (node.type) {
      case "link":
        return isDropped(node.url) ? node.children : [node];
      case "linkReference":
        return isDropped(targets.get(node.identifier)) ? node.children : [node];
      case "definition":
        return isDropped(node.url) ? [] : [node];
      case "html":
        return htmlNodes(node, parent);
      default:
        return [node];
    }
  };
  for (const { node, leaving } of visits) {
    if (!leaving || !("children" in node)) continue;
    Object.assign(node, { children: node.children.flatMap((child) => published(child, node)) });
  }
  for (const { node } of walk(tree)) {
    if ("value" in node) node.value = inWrittenOrder(node.value);
    if ("alt" in node) node.alt &&= inWrittenOrder(node.alt);
    if ("title" in node) node.title &&= inWrittenOrder(node.title);
  }
  return toMarkdown(tree, { bullet: "-", rule: "-", extensions: [gfmToMarkdown()] });
}

/** A block's captions have theirs already. */
function withCaveats({ text, claims, blocks }: SessionResult): string {
  return [...caveatsOf(claims)]
    .filter(([at]) => !blocks.some(({ start, end }) => start < at && at <= end))
    .sort(([a], [b]) => b - a)
    .reduce((whole, [at, caveat]) => whole.slice(0, at) + caveat + whole.slice(at), text ?? "");
}

function isSafe(url: string): boolean {
  return /^(?:https?|mailto|tel):$/.test(
    URL.parse(url, "https://relative.invalid")?.protocol ?? "",
  );
}

function htmlNodes({ value }: Node<"html">, parent: Nodes): Nodes[] {
  if (/^<br\s*\/?>$/i.test(value)) return [{ type: "html", value }];
  const shown = value.replaceAll(/<!--[^]*?(?:-->|$)/g, "").trim();
  if (shown === "") return [];
  return [holdsBlocks(parent) ? paragraph(words(shown)) : words(shown)];
}

/** A chart's picture holds its own title and note. */
function blockNodes(block: BlockResult, { imageOf }: Images): Nodes[] {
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
