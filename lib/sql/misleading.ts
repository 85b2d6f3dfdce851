/**
 * Finds SQL that an engine would run without complaint, and answer wrongly. Each finding says what
 * to write instead. SQL that cannot be read is a finding if it may hold one.
 */

import type { Operands } from "./analysis.ts";
import {
  analyzeOver,
  type Comparison,
  comparisonsIn,
  numbersTakenBy,
  type Side,
  type TypedTables,
} from "./operands.ts";
import { type Cast, type Expression, type Operation, partsOf, type Span } from "./syntax.ts";
import { codeOf, syntaxOf } from "./tokens.ts";
import { DATE_WIDTH, type Form, isInteger, isNumber, mayBe, type OperandType } from "./types.ts";

export interface Misleading {
  kind: "mismatch" | "moment" | "division" | "unreadable";
  message: string;
  hint: string;
  offset: number;
  /** The change that the hint asks for, where there is one right change. */
  edit?: Edit;
}

interface Edit extends Span {
  text: string;
}

export interface Search {
  tables: TypedTables;
  /** The engine holds dates as text, and compares or adds values of any types, as SQLite does. */
  isLooselyTyped: boolean;
  /** Look for a division of two whole numbers, and spell a float so. */
  asFloat?: (sql: string) => string;
  /** A string in the SQL could be a hidden value, and must not be quoted. */
  isSecret?: boolean;
}

/** Each finding costs time in the length of its expression, so only this many are compared. */
const MOST_COMPARED = 8;

/** Returns the earliest in the text of the first few findings, if there are any. */
export function findMisleading(sql: string, search: Search): Misleading | undefined {
  const { tables, isLooselyTyped, asFloat } = search;
  const grammar = { concatenatesFirst: isLooselyTyped };
  const { operands, unreadable } = analyzeOver(sql, { tables, grammar });
  if (unreadable) return unchecked(sql, { ...unreadable, isLooselyTyped });
  const finder = new Finder(sql, { ...search, operands });
  return [
    ...isLooselyTyped ? finder.mixedTypes().take(MOST_COMPARED) : [],
    ...asFloat ? finder.divisions(asFloat).take(MOST_COMPARED) : [],
  ]
    .sort((a, b) => a.offset - b.offset)[0];
}

/** Text that is used as a number, if there is any: the likely cause of a strict engine's error. */
export function findMismatch(
  sql: string,
  { tables, isSecret }: Pick<Search, "tables" | "isSecret">,
): Misleading | undefined {
  // Such an engine holds even an empty column to its type.
  const typed: TypedTables = {
    get: (name) => tables.get(name) && { columns: tables.get(name)!.columns },
  };
  const { operands } = analyzeOver(sql, { tables: typed, grammar: {} });
  const findings = new Finder(sql, { operands, isSecret }).mixedTypes().take(MOST_COMPARED);
  const found = findings.find(({ kind }) => kind === "mismatch");
  return found && { ...found, hint: ONE_TYPE, edit: undefined };
}

/** A text column that is compared with a number, which DuckDB does by reading '007' as 7. */
export function findTextAsNumber(
  sql: string,
  { tables, isSecret }: Pick<Search, "tables" | "isSecret">,
): Misleading | undefined {
  const { operands } = analyzeOver(sql, { tables, grammar: {} });
  return new Finder(sql, { operands, isSecret }).textAsNumber();
}

function unchecked(
  sql: string,
  { message, offset, isLooselyTyped }: { message: string; offset: number; isLooselyTyped: boolean },
): Misleading | undefined {
  const words = codeOf(sql).map(syntaxOf);
  const risky = isLooselyTyped
    ? /^([-+*/%<>=]|in|is|between|case|cast|using|natural|sum|total|avg|round)$/
    : /^\/$/;
  if (words[0] === "explain" || !words.some((word) => risky.test(word))) return;
  return {
    kind: "unreadable",
    message: `The types in this SQL cannot be checked, as ${message}`,
    hint: "Write that part more plainly, or split the query into models.",
    offset,
  };
}

/** The longest SQL that a message quotes whole. */
const MOST_QUOTED = 160;
const MIDNIGHT = "0000-01-01 00:00:00";
const MIRRORED = { "=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<=" } as const;
const ONE_TYPE = "Give both sides one type: correct the SQL, declare the column's type under " +
  "`sources`, or cast it in the model.";
const STORED = "Write it as '2026-03-05' or '2026-03-05 09:00:00'.";

/** A side, and the one of its forms that is at fault. */
type Operand = Side & { form: Form };

/** What is wrong, and what to write in place of which expression. */
interface Fault {
  /** `moment`, unless it says otherwise. */
  kind?: Misleading["kind"];
  message: string;
  change?: [Expression | undefined, (sql: string) => string];
  /** It follows the rewrite, or stands in for one. */
  advice?: string;
}

class Finder {
  readonly #sql: string;
  readonly #operands: Operands;
  readonly #isSecret: boolean;

  constructor(
    sql: string,
    { operands, isSecret = false }: { operands: Operands; isSecret?: boolean },
  ) {
    this.#sql = sql;
    this.#operands = operands;
    this.#isSecret = isSecret;
  }

  *mixedTypes(): Generator<Misleading> {
    for (const comparison of comparisonsIn(this.#operands)) {
      const fault = this.#comparisonFault(comparison);
      if (fault) yield this.#finding(fault, comparison);
    }
    for (const within of this.#operands.types.keys()) {
      const fault = within.kind === "cast"
        ? this.#castFault(within)
        : this.#arithmeticFault(within);
      if (fault) yield this.#finding(fault, { within, offset: within.offset });
    }
  }

  textAsNumber(): Misleading | undefined {
    for (const comparison of comparisonsIn(this.#operands)) {
      const { left, right, within } = comparison;
      // The second argument of DuckDB's max(x, 3) is a count.
      if (within?.kind === "call" && /^(min|max)$/.test(within.name)) continue;
      for (const [text, number] of [[left, right], [right, left]] as const) {
        const isColumn = text.expression?.kind === "column" || text.name !== undefined;
        const isText = text.type.length > 0 &&
          text.type.every(({ kind, isMadeText }) => kind === "text" && !isMadeText);
        if (!isColumn || !isText || number.type.length === 0 || !number.type.every(isNumber)) {
          continue;
        }
        const message = this.#cannotCompare(
          { ...text, form: text.type[0]! },
          { ...number, form: number.type[0]! },
        );
        return this.#finding({ kind: "mismatch", message, advice: ONE_TYPE }, comparison);
      }
    }
  }

  *divisions(asFloat: (sql: string) => string): Generator<Misleading> {
    const { types, queries } = this.#operands;
    // A count of rows is whole.
    const limits = [...queries.keys()].flatMap(({ limits }) => limits);
    const countsRows = ({ offset }: Expression) =>
      limits.some(({ span }) => span!.start <= offset && offset < span!.end);
    const meant = new Set<Expression>();
    for (const expression of types.keys()) {
      let inner = truncatedBy(expression, this.#type(expression));
      for (; isDivision(inner); inner = inner.operands[0]) meant.add(inner);
    }
    for (const within of types.keys()) {
      if (!isDivision(within) || meant.has(within) || leavesNoRemainder(within)) continue;
      if (countsRows(within)) continue;
      const sides = within.operands.map((side) => this.#type(side));
      const mayBeWhole = (type: OperandType) =>
        type.length > 0 && type.every((form) => isInteger(form) || form.kind === "unknown");
      if (!sides.every(mayBeWhole)) continue;
      const divides = mayBe(sides.flat(), "unknown") ? "may divide" : "divides";
      const shown = this.#quoted(within);
      const fault: Fault = {
        kind: "division",
        message: `${shown} ${divides} two whole numbers, which drops the fraction`,
        change: [within.operands[0], asFloat],
        advice: `If that is meant, write cast(${shown} as integer).`,
      };
      yield this.#finding(fault, { within, offset: within.span!.start });
    }
  }

  #comparisonFault({ left, right, operator }: Comparison): Fault | undefined {
    if (operator === "=" && (picksLabel(left, right) || picksLabel(right, left))) return;
    for (const one of left.type) {
      for (const other of right.type) {
        const [a, b] = [{ ...left, form: one }, { ...right, form: other }];
        const mismatch = this.#withNumber(a, b) ?? this.#withNumber(b, a);
        if (mismatch) return { ...mismatch, kind: "mismatch" };
        const fault = this.#withMoment(a, b, operator) ??
          this.#withMoment(b, a, MIRRORED[operator]);
        if (fault) return fault;
      }
    }
  }

  #withNumber(text: Operand, number: Operand): Fault | undefined {
    const { kind, sample = "" } = text.form;
    if (!isNumber(number.form) || !mayBe([text.form], "text", "digits", "moment", "respelt")) {
      return;
    }
    const isWritten = text.expression?.kind === "literal";
    // Every engine reads the '5' of `id = '5'` as a number, and no number is empty text.
    const isColumn = number.expression?.kind === "column";
    if (isWritten && isColumn && (kind === "digits" || sample === "")) return;
    const message = isWritten
      ? this.#cannotCompare(number, text)
      : this.#cannotCompare(text, number);
    if (isWritten && (kind === "digits" || /^(true|false)$/i.test(sample))) {
      return { message, change: [text.expression, () => this.#isSecret ? "…" : sample] };
    }
    if (isWritten) return { message, advice: ONE_TYPE };
    if (kind === "digits") {
      const type = isInteger(text.form) ? "integer" : "real";
      return { message, change: [text.expression, (sql) => `cast(${sql} as ${type})`] };
    }
    if (kind === "text") return { message, ...asNumber(text.expression) };
    const written = number.expression?.kind === "literal" ? number.expression.text : "";
    if (/^\d{4}$/.test(written)) return { message, change: [text.expression, yearOf] };
    return { message, advice: `Compare it with a date in quotes. ${STORED}` };
  }

  #withMoment(
    moment: Operand,
    other: Operand,
    operator: Comparison["operator"],
  ): Fault | undefined {
    const [own, { kind, sample, isLiteral, isMadeText }] = [moment.form, other.form];
    if (own.kind !== "moment" || own.isLiteral && isLiteral) return;
    const message = own.isLiteral
      ? this.#cannotCompare(other, moment)
      : this.#cannotCompare(moment, other);
    if (kind === "respelt") {
      if (!isLiteral) return { message, change: [other.expression, (sql) => `datetime(${sql})`] };
      const stored = !this.#isSecret && other.expression?.kind === "literal" &&
        storedSpelling(sample!);
      if (!stored) return { message, advice: STORED };
      if (own.sample!.length === DATE_WIDTH && stored.endsWith(MIDNIGHT.slice(DATE_WIDTH))) {
        return { message, change: [other.expression, () => `'${stored.slice(0, DATE_WIDTH)}'`] };
      }
      return { message, change: [other.expression, () => `'${stored}'`] };
    }
    const isPeriod = kind === "moment" || kind === "digits" && sample?.length === 4;
    if (isPeriod) return this.#withShorter(moment, other, operator);
    if (kind !== "text" && kind !== "digits" || sample === "") return;
    if (sample !== undefined) return own.isLiteral ? undefined : { message, advice: STORED };
    if (isMadeText || own.isMadeText) return;
    const convert = own.sample!.length === DATE_WIDTH ? "date" : "datetime";
    return {
      message,
      change: [other.expression, (sql) => `${convert}(${sql})`],
      advice: "That is NULL unless the text is in ISO order: better, declare the column's type.",
    };
  }

  /**
   * As text, a date sorts before its own midnight, and a month before its first day. That leaves
   * `at >= day` and `at < day` right, and any ordering against a time that is not that midnight.
   */
  #withShorter(long: Operand, short: Operand, operator: Comparison["operator"]): Fault | undefined {
    const [longer, width] = [long.form.sample!, short.form.sample!.length];
    if (longer.length <= width || width >= MIDNIGHT.length) return;
    if (operator === ">=" || operator === "<") return;
    const isStart = MIDNIGHT.slice(width).startsWith(longer.slice(width));
    if (
      (long.form.isLiteral && !isStart || long.form.isClock && width === DATE_WIDTH) &&
      operator !== "="
    ) return;
    const [first, second] = long.form.isLiteral ? [short, long] : [long, short];
    const message = `${this.#cannotCompare(first, second)}: as text, the two are never equal`;
    const padding = MIDNIGHT.slice(width, longer.length);
    if (long.expression?.kind === "literal" && isStart && !this.#isSecret) {
      return { message, change: [long.expression, () => `'${longer.slice(0, width)}'`] };
    }
    const pad = (sql: string) => {
      if (short.expression?.kind === "literal") return `${sql.slice(0, -1)}${padding}'`;
      return width === DATE_WIDTH && longer.length >= MIDNIGHT.length
        ? `datetime(${sql})`
        : `(${sql} || '${padding}')`;
    };
    const cut = (sql: string) =>
      width === DATE_WIDTH ? `date(${sql})` : `substr(${sql}, 1, ${width})`;
    const whole = width === DATE_WIDTH ? "days" : "periods";
    if (!short.expression || short.type.length > 1 && width !== DATE_WIDTH) {
      return { message, change: [long.expression, cut] };
    }
    const longSql = long.expression ? this.#quoted(long.expression) : "…";
    return {
      message,
      change: [short.expression, pad],
      advice: `To compare whole ${whole}, use ${cut(longSql)} instead.`,
    };
  }

  #arithmeticFault(within: Expression): Fault | undefined {
    const taken = numbersTakenBy(within);
    const moments = taken.filter((part) => mayBe(this.#type(part), "moment", "respelt"));
    if (moments.length > 0) {
      const message = `${
        this.#quoted(within)
      } does arithmetic on a date, which is read as its year`;
      return { message, ...this.#dateArithmetic(within, moments) };
    }
    for (const expression of taken) {
      // Text that the query has cut out or joined up may well be digits.
      const form = this.#type(expression).find(({ kind, sample, isMadeText }) =>
        kind === "text" && (sample !== undefined || !isMadeText)
      );
      if (!form) continue;
      const what = this.#described({ expression, form, type: [form] });
      const message = `Cannot compare ${what} with a number`;
      return {
        kind: "mismatch",
        message,
        ...form.sample === undefined ? asNumber(expression) : { advice: "Use a number." },
      };
    }
  }

  #dateArithmetic(within: Expression, moments: Expression[]): Omit<Fault, "message"> {
    const widths = moments.flatMap((one) => this.#type(one)).map(({ sample }) =>
      sample?.length ?? 0
    );
    if (widths.some((width) => width < DATE_WIDTH)) {
      return { advice: "Compute with whole dates, as in date(day, 'start of month', '-1 month')." };
    }
    const areDates = widths.every((width) => width === DATE_WIDTH);
    const convert = areDates ? "date" : "datetime";
    const [a, b] = moments.map((one) => this.#text(one.span!));
    const whole = (sql: string, advice?: string) =>
      ({ change: [within, () => sql], advice }) satisfies Omit<Fault, "message">;
    if (within.kind === "call" && within.name === "avg") {
      const [before, after] = this.#around(moments[0]!.span!, within.span!);
      return whole(`${convert}(${before}julianday(${a})${after})`);
    }
    if (within.kind === "operation" && within.operands.length === 2) {
      const { operator, operands } = within;
      if (operator === "-" && b) {
        const count = areDates ? "julianday" : "unixepoch";
        return whole(
          `${count}(${a}) - ${count}(${b})`,
          `That counts ${areDates ? "days" : "seconds"}.`,
        );
      }
      if (!b && (operator === "+" || operator === "-" && moments[0] === operands[0])) {
        const amount = operands.find((one) => one !== moments[0])!;
        const days = this.#text(amount.span!);
        const move = /^\d+$/.test(days)
          ? `'${operator}${days} days'`
          : `${operator === "-" ? "-" : ""}(${days}) || ' days'`;
        return whole(`${convert}(${a}, ${move})`);
      }
    }
    return { advice: `Use julianday(${this.#quoted(moments[0]!)}) for a number of days.` };
  }

  #castFault(within: Cast): Fault | undefined {
    const { operand, type: name } = within;
    const [shown, inner] = [this.#quoted(within), this.#text(operand.span!)];
    const type = this.#type(operand);
    if (type.length === 0) return;
    const convert = /^(timestamp|datetime)/.test(name)
      ? "datetime"
      : /^(date|time)\b/.exec(name)?.[0];
    if (convert) {
      const message = `${shown} gives a number, such as the year, and no ${
        convert === "datetime" ? "timestamp" : convert
      }`;
      return { message, change: [within, () => `${convert}(${inner})`] };
    }
    if (/char|text|clob|blob/.test(name)) return;
    if (mayBe(this.#type(within), "integer", "whole", "decimal", "float")) {
      if (!type.some(({ kind, isMadeText }) => kind === "moment" && !isMadeText)) return;
      return {
        message: `${shown} gives only the year of a date`,
        change: [within, () => yearOf(inner)],
        advice: "For days or seconds, use julianday() or unixepoch().",
      };
    }
    if (type.every(isNumber) && name !== "string" || /^bool/.test(name) && !mayBe(type, "text")) {
      return;
    }
    const message = `${shown} gives a number, as the engine has no type "${name}"`;
    const text = /^bool/.test(name)
      ? `(lower(${inner}) in ('true', 't', '1'))`
      : `cast(${inner} as text)`;
    return { message, change: [within, () => text] };
  }

  #finding(
    { kind = "moment", message, change, advice = "" }: Fault,
    { within, offset }: Pick<Comparison, "within" | "offset">,
  ): Misleading {
    if (!change) return { kind, message, hint: advice, offset };
    const [target, rewrite] = change;
    const span = target?.span;
    if (!span || !within?.span) {
      const hint = `Give both sides one type where they are selected, as with ${rewrite("…")}.`;
      return { kind, message, hint, offset };
    }
    const text = rewrite(this.#text(span));
    const [before, after] = this.#around(span, within.span);
    const whole = `${before}${text}${after}`;
    const written = whole.length <= MOST_QUOTED
      ? whole
      : `${text} in place of ${this.#quoted(target)}`;
    const hint = `Write ${this.#masked(written)}. ${advice}`.trim();
    return { kind, message, hint, offset, edit: { ...span, text } };
  }

  #cannotCompare(a: Operand, b: Operand): string {
    return `Cannot compare ${this.#described(a)} with ${this.#described(b)}`;
  }

  #described({ expression, name, form }: Operand): string {
    if (expression?.kind === "call" && /^(coalesce|ifnull)$/.test(expression.name)) {
      const given = expression.args.find((arg) => this.#type(arg).includes(form));
      if (given?.kind === "column") {
        return this.#described({ expression: given, form, type: [form] });
      }
    }
    const noun = nounFor(form);
    const isConstant = expression &&
      partsOf(expression).every(({ kind }) => /^(literal|operation)$/.test(kind));
    if (isConstant && isNumber(form)) return "a number";
    if (expression?.kind === "column" || name !== undefined) {
      const last = expression && codeOf(this.#text(expression.span!)).at(-1)!.text;
      return `the ${noun} column ${last?.replace(/^"(.*)"$/s, "$1") ?? name}`;
    }
    return expression ? `the ${noun} ${this.#quoted(expression)}` : `a subquery's ${noun}`;
  }

  #type(expression: Expression): OperandType {
    return this.#operands.types.get(expression)!;
  }

  #around(inner: Span, outer: Span): [before: string, after: string] {
    return [
      this.#text({ start: outer.start, end: inner.start }),
      this.#text({ start: inner.end, end: outer.end }),
    ];
  }

  /** On one line, without its comments. */
  #text({ start, end }: Span): string {
    const sql = this.#sql.slice(start, end);
    let at = 0;
    const parts = codeOf(sql).map(({ text, offset }) => {
      const gap = offset > at ? " " : "";
      at = offset + text.length;
      return gap + text;
    });
    return parts.join("") + (at < sql.length ? " " : "");
  }

  #quoted({ span }: Expression): string {
    const { start, end } = span!;
    const isLong = end - start > 4 * MOST_QUOTED;
    const text = this.#masked(this.#text({ start, end: isLong ? start + 4 * MOST_QUOTED : end }));
    return isLong || text.length > MOST_QUOTED ? `${text.slice(0, MOST_QUOTED)}…` : text;
  }

  /** A format or a number of days is not a column's value. */
  #masked(sql: string): string {
    if (!this.#isSecret) return sql;
    const isPlain = /^'((%.[-: ]?)+|[-+]?\d* days)'$/;
    return sql.replace(/'(?:[^']|'')*(?:'|$)/g, (string) => isPlain.test(string) ? string : "'…'");
  }
}

/** As `month = 'Total'` does, where some rows have a label in place of a value. */
function picksLabel({ type }: Side, label: Side): boolean {
  const [form, ...others] = label.type;
  if (form?.kind !== "text" || !form.isLiteral || others.length > 0) return false;
  return mayBe(type, "text") || !/\d/.test(form.sample!) && type.every((one) => one.isMadeText);
}

function nounFor({ kind, sample = "" }: Form): string {
  if (kind === "moment") {
    return sample.length < DATE_WIDTH ? "month" : sample.length > DATE_WIDTH ? "timestamp" : "date";
  }
  if (kind === "digits" || kind === "respelt") return "text";
  return kind === "whole" || kind === "quotient" ? "float" : kind;
}

function asNumber(text: Expression | undefined): Omit<Fault, "message"> {
  return {
    change: [text, (sql) => `cast(${sql} as real)`],
    advice:
      "That reads anything that is not a number as 0: better, declare the column's type under `sources`.",
  };
}

function yearOf(sql: string): string {
  return `cast(substr(${sql}, 1, 4) as integer)`;
}

/** In UTC. Undefined if it is not a timestamp. */
function storedSpelling(text: string): string | undefined {
  try {
    const moment = /(Z|[-+]\d\d(:?\d\d)?)$/i.test(text)
      ? Temporal.Instant.from(text).toZonedDateTimeISO("UTC").toPlainDateTime()
      : Temporal.PlainDateTime.from(text);
    return moment.toString().replace("T", " ").replace(/\.\d\d?$/, (part) => part.padEnd(4, "0"));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
}

function isDivision(expression: Expression | undefined): expression is Operation {
  return expression?.kind === "operation" && expression.operator === "/";
}

/** What a cast to an integer, or trunc(), cuts the fraction from. */
function truncatedBy(expression: Expression, type: OperandType): Expression | undefined {
  if (expression.kind === "cast" && mayBe(type, "integer")) return expression.operand;
  if (expression.kind !== "call" || expression.args.length !== 1) return;
  return /^trunc(ate)?$/.test(expression.name) ? expression.args[0] : undefined;
}

function leavesNoRemainder({ operands }: Operation): boolean {
  const [a, b] = operands.map((one) => one.kind === "literal" ? Number(one.text) : NaN);
  // The engine reports a division by zero itself.
  return b === 0 || b === 1 || a! % b! === 0;
}
