/** What the page reads from a draft before it is laid out: its title, its marks and its charts. */

import { Buffer } from "node:buffer";
import { statementsWith } from "../../core/outcome.ts";
import type {
  BlockResult,
  ClaimResult,
  SessionResult,
  StatementResult,
} from "../../core/result.ts";
import { type MappedText, overlap, type Span } from "../../documents/document.ts";
import { appendAligned } from "../../documents/markdown/characters.ts";
import { parsed } from "../../documents/markdown/reader.ts";

/** A number in the judged text, or a statement that is not true. A number without a claim is uncited. */
export interface Mark extends Span {
  claim?: ClaimResult;
  statement?: StatementResult;
}

/** A stretch of text that is all in the same number and the same statement, if in any. */
interface Part {
  text: string;
  figure?: Mark;
  statement?: StatementResult;
  endsStatement: boolean;
}

export function titleOf({ name, text }: SessionResult): string {
  const [first] = parsed(text ?? "").runs;
  return first?.kind === "heading" ? first.text : name;
}

/** Where statements overlap, a false one comes first, and is the one shown. */
export function marksOf(session: SessionResult): Mark[] {
  const cited = session.claims.flatMap((claim) =>
    claim.occurrences.map(({ start, end }) => ({ start, end, claim }))
  );
  const doubted = [...statementsWith("false", session), ...statementsWith("unresolved", session)]
    .map((statement) => ({ start: statement.start, end: statement.end, statement }));
  return [...cited, ...session.uncited, ...doubted];
}

/** Cuts a node's text where each mark starts and ends. */
export function splitAtMarks(
  written: Parameters<typeof appendAligned>[1],
  marks: readonly Mark[],
): Part[] {
  const inside = marks.filter((mark) => overlap(mark, written.span));
  if (inside.length === 0) return [{ text: written.value, endsStatement: false }];
  const mapped: MappedText = { text: "", origins: [] };
  appendAligned(mapped, written);
  const parts: Part[] = [];
  for (const [i, origin] of mapped.origins.entries()) {
    const here = inside.filter((mark) => overlap(mark, origin));
    const figure = here.find((mark) => !mark.statement);
    const statement = here.find((mark) => mark.statement)?.statement;
    const last = parts.at(-1);
    const text = mapped.text.charAt(i);
    const endsStatement = statement !== undefined && origin.end >= statement.end;
    // A number is one button, even where a statement starts or ends inside it.
    if (last && last.figure === figure && (figure || last.statement === statement)) {
      last.text += text;
      last.statement ??= statement;
      last.endsStatement ||= endsStatement;
    } else parts.push({ text, figure, statement, endsStatement });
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
