/** What the page reads from a draft before it is laid out: its title, its numbers and its charts. */

import { Buffer } from "node:buffer";
import type { BlockResult, ClaimResult, SessionResult } from "../../core/result.ts";
import { type MappedText, overlap, type Span } from "../../documents/document.ts";
import { appendAligned } from "../../documents/markdown/characters.ts";
import { parsed } from "../../documents/markdown/reader.ts";

/** A number in the judged text. One without a claim is uncited. */
export interface Figure extends Span {
  claim?: ClaimResult;
}

export function titleOf({ name, text }: SessionResult): string {
  const [first] = parsed(text ?? "").runs;
  return first?.kind === "heading" ? first.text : name;
}

export function figuresOf({ claims, uncited }: SessionResult): Figure[] {
  const cited = claims.flatMap((claim) =>
    claim.occurrences.map(({ start, end }) => ({ start, end, claim }))
  );
  return [...cited, ...uncited];
}

/** Cuts a node's text where each figure starts and ends. */
export function splitAtFigures(
  written: Parameters<typeof appendAligned>[1],
  figures: readonly Figure[],
): { text: string; figure?: Figure }[] {
  const inside = figures.filter((figure) => overlap(figure, written.span));
  if (inside.length === 0) return [{ text: written.value }];
  const mapped: MappedText = { text: "", origins: [] };
  appendAligned(mapped, written);
  const parts: { text: string; figure?: Figure }[] = [];
  for (const [i, origin] of mapped.origins.entries()) {
    const figure = inside.find((figure) => overlap(figure, origin));
    const last = parts.at(-1);
    if (last && last.figure === figure) last.text += mapped.text.charAt(i);
    else parts.push({ text: mapped.text.charAt(i), figure });
  }
  return parts;
}

/** A chart goes into the page as an image, where nothing in its SVG can act. */
export async function drawCharts(sessions: SessionResult[]): Promise<Map<BlockResult, string>> {
  const charts = new Map<BlockResult, string>();
  for (const block of sessions.flatMap(({ blocks }) => blocks)) {
    if (block.kind !== "chart" || !block.spec) continue;
    const { drawSvg } = await import("../../charts/draw.ts");
    const svg = Buffer.from(await drawSvg(block.spec)).toString("base64");
    charts.set(block, `data:image/svg+xml;base64,${svg}`);
  }
  return charts;
}
