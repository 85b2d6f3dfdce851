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
