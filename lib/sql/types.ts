/**
 * The types of expressions, with their units. SQLite types values and not columns, so a type here
 * is every form that a value may take: `coalesce(zip, 0)` is text or an integer. NULL takes none. A
 * unit is part of the type, so the analysis carries it through aliases, subqueries and unions.
 */

import type { ColumnType, Measured } from "../core/value.ts";
import { wordSet } from "./cursor.ts";
import { readString } from "./spelling.ts";
import {
  type Call,
  type Cast,
  type Expression,
  type Operation,
  partsOf,
  type Query,
} from "./syntax.ts";
import { type Amount, asMeasured, sharedUnit, unitAfter } from "../core/units.ts";

export type OperandType = readonly Form[];

export interface Form {
  kind: Kind;
  measured?: Measured;
  /** What its text looks like, where that is known: `2026-03` for `strftime('%Y-%m', day)`. */
  sample?: string;
  /** The SQL spells it out, and `sample` is its value. */
  isLiteral?: boolean;
  /** The SQL makes it as text, so it is not a date to a strict engine, whatever it looks like. */
  isMadeText?: boolean;
  /** It has the present time of day, and so is almost never midnight. */
  isClock?: boolean;
}

export type Kind =
  | "boolean"
  | "integer"
  /** A float with no fraction, such as `100.0`. */
  | "whole"
  | "decimal"
  /** Of decimals. It is exact only if the division ends. */
  | "quotient"
  | "float"
  /** Text that spells a number. */
  | "digits"
  /** A timestamp as tieout spells it, or the start of one: a month, a date, a minute. */
  | "moment"
  /** A timestamp in another ISO spelling, such as with `T` and `Z`. */
  | "respelt"
  | "text"
  /** Known to be none of the above, as an interval is. */
  | "other"
  | "unknown";

const only = (kind: Kind): OperandType => [{ kind }];
export const UNKNOWN_TYPE = only("unknown");
const INTEGER = only("integer");
const MADE_TEXT: OperandType = [{ kind: "text", isMadeText: true }];
const SAMPLE = "2026-03-05 09:41:27";
export const DATE_WIDTH = 10;
const DATE: OperandType = [{ kind: "moment", sample: SAMPLE.slice(0, DATE_WIDTH) }];
const TIMESTAMP: OperandType = [{ kind: "moment", sample: SAMPLE }];
const CLOCK: OperandType = [{ kind: "moment", sample: SAMPLE, isClock: true }];

/** From the narrowest to the widest. */
const NUMBERS: readonly Kind[] = ["boolean", "integer", "whole", "decimal", "quotient", "float"];

export function isNumber({ kind }: Form): boolean {
  return NUMBERS.includes(kind);
}

export function mayBe(type: OperandType, ...kinds: Kind[]): boolean {
  return type.some(({ kind }) => kinds.includes(kind));
}

export function typeOfColumn(type: ColumnType): OperandType {
  return type === "date" ? DATE : type === "timestamp" ? TIMESTAMP : only(type);
}

/** Any of these. */
export function anyOf(types: readonly (OperandType | undefined)[]): OperandType {
  const forms = new Map<string, Form>();
  for (const form of types.flatMap((type) => type ?? UNKNOWN_TYPE)) {
    const { kind, sample, isLiteral, isMadeText, isClock } = form;
    // Text of any other kind has too many lengths to keep apart.
    const shape = kind === "moment" ? sample?.length : sample && sample.includes(".");
    const key = [kind, shape, isLiteral, isMadeText, isClock, JSON.stringify(form.measured)].join();
    const isSecond = forms.has(key) && forms.get(key)!.sample !== sample;
    forms.set(key, isSecond ? { ...form, isLiteral: false } : form);
  }
  return [...forms.values()];
}

const STORED_MOMENT = /^\d{4}-\d\d(-\d\d( \d\d(:\d\d(:\d\d(\.(?!000$)\d{3}(\d*[1-9])?)?)?)?)?)?$/;

function textLike(sample: string): Form {
  let kind: Kind = "text";
  if (STORED_MOMENT.test(sample)) kind = "moment";
  else if (/^\d{4}-\d\d-\d\d[ T]\d\d/i.test(sample)) kind = "respelt";
  else if (/^[-+]?(\d+\.?\d*|\.\d+)$/.test(sample)) kind = "digits";
  return { kind, sample, isMadeText: true };
}

/** What the analysis knows already. */
export interface Known {
  /** Of an expression inside the one in question. */
  part(expression: Expression): OperandType;
  column(path: readonly string[]): OperandType | undefined;
  /** Of its first column. */
  subquery(query: Query): OperandType | undefined;
}

export function inferType(expression: Expression, known: Known): OperandType {
  const type = formsOf(expression, known);
  const isCopy = ["column", "brackets", "subquery"].includes(expression.kind);
  return isCopy ? type : withUnit(type, inferUnit(expression, known));
}

function formsOf(expression: Expression, known: Known): OperandType {
  switch (expression.kind) {
    case "literal":
      return literalType(expression.type, expression.text);
    case "column":
      return known.column(expression.path) ??
        (expression.path.at(-1) === "rowid" ? INTEGER : UNKNOWN_TYPE);
    case "brackets":
      return known.column(expression.name.path) ?? UNKNOWN_TYPE;
    case "subquery":
      return known.subquery(expression.query) ?? UNKNOWN_TYPE;
    case "exists":
      return only("boolean");
    case "case":
      return anyOf(expression.results.map(known.part));
    case "cast":
      return castType(expression, known.part(expression.operand));
    case "operation":
      return operationType(expression, expression.operands.map(known.part));
    case "call":
      return callType(expression, known);
    default:
      return UNKNOWN_TYPE;
  }
}

function literalType(type: string, text: string): OperandType {
  if (type === "null") return [];
  if (type === "boolean") return only("boolean");
  if (type === "string") {
    return text[0] === "'" ? [{ ...textLike(readString(text)), isLiteral: true }] : MADE_TEXT;
  }
  if (type !== "number") return namedType(type);
  if (/^([\d_]+|0x.*)$/i.test(text)) return INTEGER;
  return only(/e/i.test(text) ? "float" : /\.0*$/.test(text) ? "whole" : "decimal");
}

function namedType(name: string): OperandType {
  if (/^(interval|point|time\b|money)|\[\]$/.test(name)) return only("other");
  if (/int/.test(name)) return INTEGER;
  if (/^(dec|decimal|numeric|number)$/.test(name)) return only("decimal");
  if (/^(real|floa|doub)/.test(name)) return only("float");
  if (/char|text|clob/.test(name)) return MADE_TEXT;
  if (/^(timestamp|datetime)/.test(name)) return TIMESTAMP;
  if (/^bool/.test(name)) return only("boolean");
  return name === "date" ? DATE : UNKNOWN_TYPE;
}

function castType({ type: name }: Cast, operand: OperandType): OperandType {
  const type = namedType(name);
  if (type === MADE_TEXT) return respelled(operand, (sample) => sample);
  // REAL is the only name that SQLite has for money. DOUBLE PRECISION asks for a float.
  if (name !== "real" || mayBe(operand, "float", "quotient")) return type;
  return only(operand.length > 0 && operand.every(isInteger) ? "whole" : "decimal");
}

/** Text made from other text, which has a known form if the other has. */
function respelled(type: OperandType, edit: (sample: string) => string): OperandType {
  return anyOf(
    type.map(({ sample }) => sample === undefined ? MADE_TEXT : [textLike(edit(sample))]),
  );
}

/** Whether arithmetic takes it for an integer. */
export function isInteger({ kind, sample }: Form): boolean {
  return kind === "integer" || kind === "boolean" || kind === "digits" && !sample?.includes(".");
}

/** The kind that arithmetic on all of these gives. */
function widest(types: readonly OperandType[]): OperandType {
  if (types.some((type) => type.length === 0)) return [];
  const kinds = types.map((type): Kind => {
    if (type.every(isInteger)) return "integer";
    // If any branch is a decimal, the result is one, whatever the other branches are.
    if (mayBe(type, "decimal", "digits")) return "decimal";
    return NUMBERS.slice(2).findLast((kind) => mayBe(type, kind)) ??
      // To tieout, a column of intervals is text.
      (type.some(({ kind, isMadeText }) => kind === "other" || kind === "text" && !isMadeText)
        ? "other"
        : "unknown");
  });
  if (kinds.includes("other")) return only("other");
  const kind = NUMBERS.findLast((kind) => kinds.includes(kind));
  if (kind && !kinds.includes("unknown")) return only(kind);
  return only(kind === "whole" ? "quotient" : kind && kind !== "integer" ? kind : "unknown");
}

export const ARITHMETIC = wordSet("+ - * / %");
const PREDICATES =
  /^(and|or|not|is|in|between|i?like|glob|regexp|match|similar|escape)\b|^([<>=]|[<>=!]=|<>)$/;

function operationType({ operator, operands }: Operation, types: OperandType[]): OperandType {
  const [left = [], right = []] = types;
  if (PREDICATES.test(operator)) return only("boolean");
  if (operator === "||") {
    const tail = right.length === 1 ? right[0]!.sample : undefined;
    return tail === undefined ? MADE_TEXT : respelled(left, (sample) => sample + tail);
  }
  if (/^(collate|at time zone)/.test(operator)) return left;
  if (/^(interval|row|list|struct|map)/.test(operator)) return only("other");
  if (/^([&|]|<<|>>)$/.test(operator)) return INTEGER;
  if (/^(\^|\*\*)$/.test(operator)) return only("float");
  if (!ARITHMETIC.has(operator)) return UNKNOWN_TYPE;

  const moments = types.filter((type) => mayBe(type, "moment"));
  if (moments.length === 1) return moments[0]!;
  if (moments.length === 2) {
    return moments.flat().every(({ sample }) => sample?.length === DATE_WIDTH)
      ? INTEGER
      : only("other");
  }
  const type = widest(types);
  if (operator !== "/" || !mayBe(type, "whole", "decimal")) return type;
  const divisor = operands[1];
  if (divisor?.kind === "literal" && /^10+(\.0*)?$/.test(divisor.text)) return only("decimal");
  return only(mayBe(type, "decimal") ? "quotient" : "float");
}

const RESULTS = new Map(
  ([
    [
      INTEGER,
      `count count_if approx_distinct row_number rank dense_rank ntile length char_length len
      character_length octet_length instr strpos position unicode ascii unixepoch sign random
      cardinality array_length json_array_length jsonb_array_length width_bucket date_diff year
      quarter month week day day_of_week day_of_month day_of_year dow doy hour minute second`,
    ],
    [
      only("float"),
      `julianday sqrt cbrt exp pow power ln log log2 log10 pi radians degrees sin cos tan asin acos
      atan atan2 stddev stddev_pop stddev_samp variance var_pop var_samp corr covar_pop covar_samp
      regr_slope regr_intercept percent_rank cume_dist percentile_cont date_part to_unixtime
      geometric_mean to_number`,
    ],
    [
      MADE_TEXT,
      `printf format lower upper replace concat concat_ws group_concat string_agg hex quote char md5
      typeof to_char date_format split_part left right lpad rpad`,
    ],
    [DATE, "date current_date to_date make_date"],
    [TIMESTAMP, "datetime date_trunc to_timestamp"],
    [CLOCK, "current_timestamp localtimestamp now"],
    [[textLike(SAMPLE.slice(DATE_WIDTH + 1))], "time current_time"],
    [only("other"), "age make_interval"],
  ] as const).flatMap(([type, names]) => [...wordSet(names)].map((name) => [name, type] as const)),
);

/** A modifier of datetime() that leaves the time of day running. */
const SHIFT = /^([-+]?[\d.]+ \w+|localtime|utc)$/;

const RETURNS_ANY_ARGUMENT = wordSet("coalesce ifnull min max least greatest");
const RETURNS_FIRST_ARGUMENT = wordSet(
  "nullif first_value last_value nth_value any_value arbitrary min_by max_by likely unlikely",
);

function callType({ name, args }: Call, known: Known): OperandType {
  const types = args.map(known.part);
  const [first = UNKNOWN_TYPE] = types;
  if (RETURNS_ANY_ARGUMENT.has(name)) return anyOf(types);
  if (RETURNS_FIRST_ARGUMENT.has(name)) return first;
  switch (name) {
    case "if":
    case "iif":
      return anyOf(types.filter((_, i) => i % 2 === 1 || i === types.length - 1));
    case "lag":
    case "lead":
      return anyOf([first, types[2] ?? []]);
    case "sum":
    case "abs":
    case "mod":
      return widest(types);
    case "total":
      return widest([first, only("whole")]);
    case "avg": {
      const type = widest([first]);
      if (type.length === 0 || mayBe(type, "other")) return type;
      return only(mayBe(type, "decimal", "quotient", "unknown") ? "quotient" : "float");
    }
    case "round":
    case "floor":
    case "ceil":
    case "ceiling":
    case "trunc":
      if (first.every(isInteger)) return widest([first]);
      return only(args.length > 1 || mayBe(first, "decimal") ? "decimal" : "whole");
    case "extract":
      return /^(epoch|second)/i.test(args[0]?.kind === "literal" ? args[0].text : "")
        ? only("float")
        : INTEGER;
    case "strftime":
      return first.length === 1 && first[0]!.isLiteral ? respelled(first, formatted) : MADE_TEXT;
    case "trim":
    case "ltrim":
    case "rtrim":
      return args.length === 1 ? respelled(first, (sample) => sample.trim()) : MADE_TEXT;
    case "substr":
    case "substring":
      return substringType(args, { text: first, known });
    case "datetime":
      // Its fraction is there even when it is zero.
      if (types.flat().some(({ sample }) => /^subsec/.test(sample ?? ""))) {
        return [textLike(`${SAMPLE}.000`)];
      }
      if (
        types.every((type, i) =>
          type.length === 1 && (i > 0 ? SHIFT : /^now$/).test(type[0]!.sample ?? "")
        )
      ) {
        return CLOCK;
      }
  }
  return RESULTS.get(name) ?? UNKNOWN_TYPE;
}

const FIELDS: Record<string, string> = {
  Y: "2026",
  G: "2026",
  F: "2026-03-05",
  T: "09:41:27",
  R: "09:41",
  f: "27.000",
  J: "2461104.9",
  s: "1772703687",
  j: "064",
  w: "4",
  u: "4",
  p: "AM",
  P: "am",
  "%": "%",
};

function formatted(format: string): string {
  return format.replace(/%(.)/g, (_, field: string) => FIELDS[field] ?? "11");
}

function substringType(
  args: readonly Expression[],
  { text, known }: { text: OperandType; known: Known },
): OperandType {
  // dbt.dateadd() and dbt.date_trunc() cut a timestamp to the width of the moment they were given.
  const width = args[2];
  if (mayBe(text, "moment") && width?.kind === "call" && width.name === "iif") {
    const given = partsOf(width).find((part) => part.kind === "call" && part.name === "length");
    const type = given?.kind === "call" && given.args[0] ? known.part(given.args[0]) : MADE_TEXT;
    return anyOf(
      type.map(({ sample }) =>
        !sample ? MADE_TEXT : sample.length === DATE_WIDTH ? DATE : TIMESTAMP
      ),
    );
  }
  const [start, length = Infinity] = args.slice(1)
    .map((arg) => arg.kind === "literal" ? Number(arg.text) : NaN);
  if (!(start! >= 1 && length >= 0)) return MADE_TEXT;
  return respelled(text, (sample) => sample.slice(start! - 1, start! - 1 + length));
}

/** These give a value in the unit of their first argument. */
const KEEPS_UNIT = wordSet(`
  sum total avg mean median mode quantile quantile_cont quantile_disc approx_quantile
  approx_percentile stddev stddev_pop stddev_samp abs round floor ceil ceiling trunc nullif
  first last first_value last_value nth_value lag lead any_value arbitrary min_by max_by arg_min arg_max`);
const NUMBER_TYPE = /int|^(dec|numeric|number|real|floa|doub)/;

/** Undefined unless every form has the same. */
export function unitOfType(type: OperandType | undefined): Measured | undefined {
  return asMeasured(sharedUnit(type?.map(({ measured }) => measured) ?? []));
}

export function withUnit(type: OperandType, measured: Measured | undefined): OperandType {
  const isSame = type.every((form) => form.measured === measured);
  return isSame ? type : type.map((form) => ({ ...form, measured }));
}

/** The unit of an expression that computes from its parts. A function not listed here loses it. */
function inferUnit(expression: Expression, known: Known): Measured | undefined {
  const amountOf = (part: Expression): Amount => constantOf(part) ?? unitOfType(known.part(part));
  switch (expression.kind) {
    case "case":
      return asMeasured(sharedUnit(expression.results.map(amountOf)));
    case "cast":
      return NUMBER_TYPE.test(expression.type)
        ? asMeasured(amountOf(expression.operand))
        : undefined;
    case "operation":
      return asMeasured(unitAfter(expression.operator, expression.operands.map(amountOf)));
    case "call":
      return asMeasured(sharedUnit(valuesOf(expression).map(amountOf)));
  }
}

/** The arguments whose unit a call's result has. */
function valuesOf({ name, args, orderBy, isWithinGroup }: Call): Expression[] {
  if (isWithinGroup) return /^(percentile_(cont|disc)|mode)$/.test(name) ? orderBy : [];
  if (/^ii?f$/.test(name)) return args.length <= 3 ? args.slice(1) : [];
  return RETURNS_ANY_ARGUMENT.has(name) ? args : KEEPS_UNIT.has(name) ? args.slice(0, 1) : [];
}

/** NULL counts as a number here, since it too takes the unit of what is beside it. */
function constantOf(expression: Expression): number | undefined {
  while (expression.kind === "cast") expression = expression.operand;
  if (expression.kind !== "literal") return;
  return expression.type === "number" || expression.type === "null"
    ? Number(expression.text)
    : undefined;
}
