/** A draft's Markdown as elements. Raw HTML stays text, and nothing in it loads or runs. */

import { type Child, jsx } from "hono/jsx";
import { overlap, type Span } from "../../../documents/document.ts";
import { parsed } from "../../../documents/markdown/reader.ts";
import { definitionsOf, type Nodes, spanOfNode } from "../../../documents/markdown/tree.ts";
import { inWrittenOrder } from "../../text.ts";
import { type Figure as Marked, figuresOf, splitAtFigures } from "../draft.ts";
import type { Scope } from "../scope.ts";
import { Block, Figure } from "./evidence.tsx";
import { Scroll } from "./elements.tsx";

interface Context {
  /** Absent for plain Markdown. */
  scope?: Scope;
  source: string;
  figures: Marked[];
  urls: Map<string, string>;
  depth: number;
}

/** Past this depth of nesting, Markdown is shown as it was written. */
const DEEPEST = 40;
const SAFE_LINK = /^(?:https?:\/\/|mailto:)/i;
const COMMENT = /^\s*<!--(?:(?!-->)[^])*-->\s*$/;
const TAGS = {
  paragraph: "p",
  blockquote: "blockquote",
  emphasis: "em",
  strong: "strong",
  delete: "del",
} as const;

export function Draft({ scope }: { scope: Scope }) {
  const { text: source, claims } = scope.session;
  if (source === null) return null;
  const { tree } = parsed(source);
  const figures = figuresOf(scope.session);
  return (
    <>
      {claims.length > 0 && <p class="guide">Choose an underlined figure to see its source.</p>}
      <article class="draft">
        {render(tree, { scope, source, figures, urls: definitionsOf(tree), depth: 0 })}
      </article>
    </>
  );
}

/** Plain Markdown, such as a release holds. No figure is marked. */
export function PlainDraft({ source }: { source: string }) {
  const { tree } = parsed(source);
  return (
    <article class="draft">
      {render(tree, { source, figures: [], urls: definitionsOf(tree), depth: 0 })}
    </article>
  );
}

function render(node: Nodes, context: Context): Child {
  const span = spanOfNode(node, context.source);
  const text = (value: string, syntax: "prose" | "code" = "code") =>
    marked({ value, syntax, span }, context);
  if (context.depth > DEEPEST) return text(context.source.slice(span.start, span.end));
  switch (node.type) {
    case "root":
      return inside(node, context);
    case "text":
      return text(node.value, "prose");
    case "paragraph":
    case "blockquote":
    case "emphasis":
    case "strong":
    case "delete":
      return jsx(TAGS[node.type], {}, <>{inside(node, context)}</>);
    case "heading":
      return jsx(`h${node.depth}`, {}, <>{inside(node, context)}</>);
    case "list":
      return node.ordered
        ? <ol start={node.start ?? 1}>{inside(node, context)}</ol>
        : <ul>{inside(node, context)}</ul>;
    case "listItem":
      return <li data-done={node.checked?.toString()}>{inside(node, context)}</li>;
    case "inlineCode":
      return <code>{text(node.value)}</code>;
    case "code": {
      const { scope } = context;
      const drawn = scope?.session.blocks.find((block) => overlap(block, span));
      return scope && drawn ? <Block scope={scope} block={drawn} /> : <pre>{text(node.value)}</pre>;
    }
    case "html":
      return COMMENT.test(node.value) ? null : text(node.value);
    case "link":
    case "linkReference":
      return link(node, context);
    case "image":
    case "imageReference":
      return (
        <span class="muted">[Image left out: {text(node.alt || "no description", "prose")}]</span>
      );
    case "table":
      return table(node, context);
    case "footnoteReference":
      return <sup>[{node.label}]</sup>;
    case "footnoteDefinition":
      return <div class="footnote">[{node.label}] {inside(node, context)}</div>;
    case "break":
      return <br />;
    case "thematicBreak":
      return <hr />;
    default:
      return null;
  }
}

function inside({ children }: { children: Nodes[] }, context: Context): Child[] {
  return children.map((child) => render(child, { ...context, depth: context.depth + 1 }));
}

function marked(
  written: { value: string; syntax: "prose" | "code"; span: Span },
  { scope, source, figures }: Context,
): Child[] {
  return splitAtFigures({ ...written, source }, figures).map(({ text: part, figure }) => {
    const text = inWrittenOrder(part);
    return scope && figure ? <Figure scope={scope} claim={figure.claim} text={text} /> : text;
  });
}

function link(node: Extract<Nodes, { type: "link" | "linkReference" }>, context: Context): Child {
  const url = node.type === "link" ? node.url : context.urls.get(node.identifier) ?? "";
  const label = inside(node, context);
  if (!SAFE_LINK.test(url)) return label;
  const span = spanOfNode(node, context.source);
  // A figure is a button, which cannot be nested inside a link.
  return context.figures.some((figure) => overlap(figure, span))
    ? (
      <>
        {label} <a href={url}>(link)</a>
      </>
    )
    : <a href={url}>{label}</a>;
}

function table({ children, align }: Extract<Nodes, { type: "table" }>, context: Context): Child {
  const [head, ...body] = children.map((row, index) => {
    const Cell = index === 0 ? "th" : "td";
    return (
      <tr>
        {row.children.map((cell, i) => (
          <Cell class={align?.[i] ?? undefined}>{inside(cell, context)}</Cell>
        ))}
      </tr>
    );
  });
  return (
    <Scroll label="Table">
      <table>
        <thead>{head}</thead>
        <tbody>{body}</tbody>
      </table>
    </Scroll>
  );
}
