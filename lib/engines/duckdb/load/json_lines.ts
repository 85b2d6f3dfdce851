/** The JSON Lines that DuckDB may read: those with no value that it would write another way. */

import { isNumeric } from "../../../core/value.ts";
import { membersOf } from "../../../sources/jsonl/members.ts";
import { cellsOf } from "../../../sources/jsonl/open.ts";
import type { Guess } from "../../../sources/read.ts";
import type { Source } from "../../../sources/source.ts";
import { exactDecimal } from "../../../sources/typing/exact.ts";
import type { ColumnPlan } from "../../../sources/typing/plan.ts";
import { plainCell } from "./cells.ts";
import { type Grammar, Irregular } from "./survey.ts";
import { pathLiteral } from "./table.ts";

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;
/** DuckDB prints `1.50` as `1.5`, and respells exponents and very long or small numbers. */
const RESPELT_NUMBER = /\de|\.\d*0\b|-0\b|[\d.]{16}|0\.0000/i;

export function jsonLinesGrammar(source: Source, { plans, strings }: Guess): Grammar {
  const keys = new Map(plans.map(({ name }) => [name, strings!.has(name)]));
  // Keys must match in case, as must `null`, `true` and `false`: only values ignore it.
  const members = plans.map((plan) => {
    const key = RegExp.escape(JSON.stringify(plan.name));
    return `(?:${key}: ?(?:${plainValue(plan, keys.get(plan.name)!)}|null)(?:, ?(?=")|(?=\\})))?`;
  });
  return {
    lineBreak: "\n",
    hasFloatsOnly: true,
    plainRow: new RegExp(String.raw`\{${members.join("")}\}\r?\n`, "y"),
    readRow(text, { at, line }) {
      const end = text.indexOf("\n", at) + 1;
      if (end === 0) return;
      const json = text.slice(at, end).replace(/\r?\n$/, "");
      if (json === "") return { end };
      const members = membersOf(json, { file: source.file, line });
      const isRespelt = ({ name, type }: ColumnPlan) =>
        type === "text" && mayBeRespelt(members.get(name) ?? "") ||
        type === "decimal" && isPastFloats(members.get(name) ?? "");
      if (json.includes("\r") || plans.some(isRespelt)) throw new Irregular();
      return { end, cells: cellsOf({ line, members }, { keys, source }) };
    },
    reader: (columns) =>
      `read_json(${pathLiteral(source)}, columns = ${columns}, format = 'newline_delimited',
        records = true, hive_partitioning = false)`,
  };
}

function plainValue(plan: ColumnPlan, holdsStrings: boolean): string {
  const cell = plainCell(plan, String.raw`"\\\x00-\x1f`);
  const isBare = !holdsStrings && (isNumeric(plan.type) || plan.type === "boolean");
  if (isBare && plan.type === "decimal") return String.raw`(?!-?[\d.]{16})${cell}`;
  return isBare ? cell : `"(?i:${cell})"`;
}

/** DuckDB reads a number with a fraction as a float. */
function isPastFloats(json: string): boolean {
  return /^-?\d/.test(json) && typeof exactDecimal(json) !== "number";
}

/** Whether a value that is no string could come out of DuckDB as other text than went in. */
function mayBeRespelt(json: string): boolean {
  if (json.startsWith('"')) return false;
  return /\\[u/]/.test(json) || RESPELT_NUMBER.test(json.replace(STRING, ""));
}
