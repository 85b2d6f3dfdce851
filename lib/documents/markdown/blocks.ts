/** A fenced `chart` or `table`: its YAML settings, and the captions among them, which are Markdown. */

// Deferred, so that a draft with no block does not wait for it.
import defer * as yaml from "yaml";
import type { Pair, Scalar } from "yaml";
import { parseYaml } from "../../core/yaml.ts";
import type { Block, Run, Span } from "../document.ts";
import { blockKindOf, type Nodes } from "./tree.ts";

/** A title, note or label: one line of Markdown, as long as what was written at `start`. */
export interface Caption {
  markdown: string;
  start: number;
  isLabel: boolean;
}

interface Fenced {
  source: string;
  /** With its fences. */
  span: Span;
  readCaption(caption: Caption): Run;
}

const CAPTION_KEY = /^(?:title|note|label)$/;

/** Their values are taken as typed: to YAML, the format `0.0` is the number 0. */
const VERBATIM_KEY = /^(?:step|name|format)$/;

/** Code, placeholders, links and escapes. YAML would take their brackets and colons for its own. */
const MARKUP = /`[^`\n]+`|\{\{[^{}\n]*\}\}|\[(?:\\.|[^[\]\\\n])*\]\([^()\n]*\)|\\[!-/:-@[-`{-~]/g;

/** Whether an offset of a block is in inline code, of which YAML reads nothing. */
export function isInCode(
  { start, end }: Block,
  { source, offset }: { source: string; offset: number },
) {
  return source.slice(start, end).matchAll(MARKUP).some(({ 0: markup, index }) =>
    markup.startsWith("`") && start + index < offset && offset < start + index + markup.length
  );
}

/** The node written at `span`, if it is a block. */
export function readBlock(node: Nodes, { source, span, readCaption }: Fenced): Block | undefined {
  const kind = blockKindOf(node);
  if (!kind || node.type !== "code") return;
  const { text, start } = bodyOf(node.value, { source, span });
  const masked = text.replaceAll(MARKUP, (markup) => "x".repeat(markup.length))
    .replaceAll(/\r(?!\n)/g, "\n");
  const document = parseYaml(masked, { logLevel: "error" });
  const faults = document.errors.map(({ message, pos }) => ({ message, offset: start + pos[0] }));
  const captions = new Map<Scalar, Run>();

  yaml.visit(document, {
    // An alias could bring into a title a number that was never read as text.
    Alias(_, { range }) {
      faults.push({ message: "A value cannot start with *", offset: start + (range?.[0] ?? 0) });
    },
    Scalar(role, scalar, ancestors) {
      if (role === "key" || scalar.source === "") return;
      const key = keyOf(ancestors.findLast(yaml.isPair));
      const { offset, written } = contentOf(scalar, { text, masked });
      if (CAPTION_KEY.test(key)) {
        const isLabel = key === "label";
        captions.set(scalar, readCaption({ markdown: written, start: start + offset, isLabel }));
      } else if (VERBATIM_KEY.test(key) || !masked.startsWith(written, offset)) {
        scalar.value = written.trim().replaceAll("\\'", "'");
      }
    },
  });

  const offsetOf = (path: readonly PropertyKey[]): number => {
    const node = path.length > 0 ? document.getIn(path, true) : undefined;
    if (yaml.isNode(node) && node.range) return start + node.range[0];
    return path.length > 0 ? offsetOf(path.slice(0, -1)) : start;
  };
  return {
    kind,
    ...span,
    fault: faults[0],
    offsetOf,
    settings(show) {
      for (const [scalar, caption] of captions) scalar.value = show(caption);
      return document.toJS() ?? {};
    },
  };
}

/** The text between the fences. Spaces replace the marks of a quote, so offsets hold. */
function bodyOf(value: string, { source, span }: Pick<Fenced, "source" | "span">) {
  const [fence = "", ...written] = linesOf(source.slice(span.start, span.end));
  const text = linesOf(value).map((line, index) => {
    const whole = written[index] ?? "";
    const margin = Math.max(0, whole.trimEnd().length - line.trimEnd().length);
    return " ".repeat(margin) + whole.slice(margin);
  }).join("");
  return { text, start: span.start + fence.length };
}

/** Each with its line break. */
function linesOf(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
}

function keyOf(pair: Pair | undefined): string {
  return yaml.isScalar(pair?.key) ? String(pair.key.value) : "";
}

/** What was typed for a scalar, without its quotes or its `>` line, and with spaces for breaks. */
function contentOf(
  { range, type }: Scalar,
  { text, masked }: { text: string; masked: string },
): { offset: number; written: string } {
  let [offset = 0, end = 0] = range ?? [];
  if (type?.startsWith("QUOTE")) [offset, end] = [offset + 1, end - 1];
  if (type?.startsWith("BLOCK")) offset = masked.indexOf("\n", offset) + 1 || end;
  const line = text.slice(offset, end).replaceAll(/[\r\n]/g, " ");
  return { offset, written: type === "QUOTE_SINGLE" ? line.replaceAll("''", "\\'") : line };
}
