import assert from "node:assert/strict";
import { parseClaims } from "../../lib/claims/claim.ts";
import { judgeDraft } from "../../lib/claims/judge.ts";
import { readDocument } from "../../lib/documents/formats.ts";

/** Parses claims as if each stood on a line of its own. Ids default to C1, C2 and so on. */
export function parse(claims, vars = {}) {
  const problems = [];
  const declared = claims.map((claim, index) => ({
    value: { id: `C${index + 1}`, ...claim },
    placeOf: () => ({ file: "claims.json", line: index + 1 }),
  }));
  return { claims: parseClaims(declared, { problems, vars }), problems };
}

/** A done step. A column's type is that of its first value, unless `types` gives it. */
export function step(id, rows, types = {}) {
  const columns = Object.entries(rows[0]).map(([name, value]) => ({
    name,
    type: types[name] ?? (typeof value === "string" ? "text" : "float"),
  }));
  return { step: id, status: "done", detail: "", params: {}, columns, rows };
}

export function judge(
  text,
  { claims: written = [], steps = [], vars = {}, quoted = () => {}, locale, labels } = {},
) {
  const { claims, problems } = parse(written, vars);
  assert.deepEqual(problems, []);
  return judgeDraft({ document: markdown(text), claims, locale, labels }, { steps, vars, quoted });
}

export function markdown(text) {
  return readDocument({ file: "draft.md", text });
}

/** A mention without its offsets. */
export function placed({ start: _start, end: _end, ...mention }) {
  return mention;
}

/** Two regions in two months. North rose and South fell. */
export const SALES_ROWS = [
  ["2026-08", "North", 41200, 30100, 512],
  ["2026-08", "South", 35800, 21900, 431],
  ["2026-09", "North", 47300, 33600, 583],
  ["2026-09", "South", 31900, 24400, 398],
].map(([month, region, revenue_usd, cost_usd, orders]) => (
  { month, region, revenue_usd, cost_usd, orders }
));
