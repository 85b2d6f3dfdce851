import { parseExpression } from "../../sql/parse.ts";
import { namesIn } from "../../sql/reads.ts";
import { readString } from "../../sql/spelling.ts";
import { partsOf } from "../../sql/syntax.ts";
import { rowRule } from "../definition.ts";
import { nearMissHint } from "../hints.ts";
import { sqlPredicate } from "../options.ts";
import type { Scope } from "../scope.ts";

/** How an expression starts when it leaves out the column that it stands under. */
const LACKS_SUBJECT = /^\s*([<>=!+*/%|]|-\s|(is|(not\s+)?(in|between|like|ilike))\b)/i;

export const expressionIsTrue = rowRule({
  on: "either",
  args: { expression: sqlPredicate },
  holds: (scope, args) => completed(args, scope.column?.sql),
  offence(scope, args) {
    const whole = completed(args, scope.column?.name);
    const isSensitive = scope.column?.sensitive ||
      scope.couldReveal(`select ${whole} from ${scope.table.sql}`);
    return `${isSensitive ? "The expression" : whole.replace(/\s+/g, " ")} is not true`;
  },
  hint(scope, args) {
    const sql = completed(args, scope.column?.sql);
    const named = columnsIn(sql, scope);
    const expression = parseExpression(sql);
    if (!expression || named.some(({ sensitive }) => sensitive)) return;
    const parts = partsOf(expression);
    const strings = parts.flatMap((part) =>
      part.kind === "literal" && part.text.startsWith("'") ? readString(part.text) : []
    );
    const nearMiss = scope.sample
      .map((row) => named.map(({ name }) => row[name] ?? null))
      .map((cells) => nearMissHint(cells, [...strings, ...cells]))
      .find((hint) => hint !== undefined);
    const equatesFloats = parts.some((part) =>
      part.kind === "operation" && /^==?$/.test(part.operator)
    ) &&
      named.some(({ type }) => type === "float" || type === "decimal");
    return nearMiss ?? (equatesFloats ? FLOAT_EQUALITY : undefined);
  },
});

const FLOAT_EQUALITY =
  "If the two sides look equal, the cause is float noise: compare as abs(a - b) < 1e-9.";

function completed(
  { expression, rules }: { expression: string; rules?: string },
  column: string | undefined,
): string {
  return column && (rules === "dbt" || LACKS_SUBJECT.test(expression))
    ? `${column} ${expression}`
    : expression;
}

function columnsIn(expression: string, { table }: Scope) {
  const names = namesIn(expression);
  return table.columns.filter(({ name }) => names.has(name.toLowerCase()));
}
