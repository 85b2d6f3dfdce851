/** Whether a number's currency, percent sign and "per day" fit the column that it comes from. */

import type { StepResult, WordingCheck } from "../../core/result.ts";
import type { Column } from "../../core/value.ts";
import type { LabelSettings } from "../../project/config.ts";
import { type Grain, grainOf } from "../../prose/periods.ts";
import type { Quantity } from "../../prose/quantity.ts";
import type { NumericClaim } from "../measure.ts";
import { type Cited, periodsOf } from "./cited.ts";
import type { Computed } from "./computed.ts";
import type { Context } from "./context.ts";
import { currencyAfter, currencyAmong, currencyIn } from "./currencies.ts";
import { type Field, settingsFor, valueOfCell } from "./vocabulary.ts";

export interface UnitFinding extends WordingCheck {
  message?: string;
  hint?: string;
}

interface Case {
  claim: NumericClaim;
  context: Context;
  cited: Cited[];
  computed: Computed;
  quantity: Quantity;
  written: string;
  labels?: LabelSettings;
  /** The words name the cited measure. */
  namesMeasure: boolean;
}

/** The steps, with the units and scales that the config gives their columns. */
export function withDeclaredUnits(
  steps: readonly StepResult[],
  labels: LabelSettings = {},
): readonly StepResult[] {
  const declared = (column: Column): Column => {
    const { unit, scale } = settingsFor(labels, column.name);
    if (unit === "fraction") return { ...column, unit: "%", scale: 100 };
    if (unit === "%") return { name: column.name, type: column.type, unit };
    return scale === undefined ? column : { ...column, times: scale };
  };
  if (Object.keys(labels).length === 0) return steps;
  return steps.map((step) => ({ ...step, columns: step.columns.map(declared) }));
}

const PERCENT_NAME = /pct|percent|%|(?<![a-z])pp(?![a-z])/i;
const SHARE_NAME =
  /(?<![a-z])(?:share|rate|ratio|proportion|margin|fraction|growth|conversion|ctr|cvr)(?![a-z])/i;

export function mayBePercentage({ column: { name, unit } }: Field): boolean {
  return unit === "%" || PERCENT_NAME.test(name) || SHARE_NAME.test(name);
}

/** Undefined for a plain number, which has no unit to check. */
export function checkUnit(given: Case): UnitFinding | undefined {
  const findings = [checkCurrency, checkPercent, checkRate, checkScale, checkDuration].map((
    check,
  ) => check(given))
    .filter((one) => one !== undefined);
  const worst = (["contradicted", "not_checked", "checked"] as const)
    .flatMap((outcome) => findings.filter((one) => one.outcome === outcome));
  return worst[0];
}

const finding = (isChecked: boolean): UnitFinding => ({
  aspect: "unit",
  outcome: isChecked ? "checked" : "not_checked",
});

function contradicted(message: string, hint: string): UnitFinding {
  return { aspect: "unit", outcome: "contradicted", message, hint };
}

function checkCurrency(
  { context, cited, written, labels, quantity }: Case,
): UnitFinding | undefined {
  const { sentence: { tokens, passage }, number } = context;
  const next = tokens[number.last + 1]?.text ?? "";
  const sign = currencyAmong(written);
  const { end } = tokens[number.last]!;
  // A code may have been read as part of the number.
  const after = currencyAfter(tokens[number.last]!.text + passage.text.slice(end, end + 40)) ??
    currencyAfter(passage.text.slice(end, end + 40));
  // The words may say which of the currencies with that sign it is.
  const isNarrower = sign && after?.codes.every((code) => sign.codes.includes(code));
  const stated = (isNarrower ? after : sign) ??
    (quantity.unit !== "" ? undefined : (currencyIn(next) ? currencyAmong(next) : after) ??
      passage.headers.map(({ text }) => currencyAmong(text)).find(Boolean));
  if (!stated) return;
  const units = cited.flatMap(({ fields, rows, table }) =>
    fields.map(({ column: { name } }) => {
      const { unit } = settingsFor(labels, name);
      const column = table.labels.findIndex(({ dimension }) =>
        /^(?:currency|ccy)(?:_code)?$/.test(dimension)
      );
      const ofRow = rows.length === 1 ? rows[0]!.labels[column]?.text : undefined;
      const own = unit ?? currencyAmong(name)?.written ?? ofRow;
      return { name, unit: own, codes: own === undefined ? undefined : currencyIn(own) };
    })
  );
  const money = units.filter(({ codes }) => codes);
  if (money.some(({ codes }) => codes!.some((code) => stated.codes.includes(code)))) {
    return finding(money.every(({ codes }) => codes!.join() === money[0]!.codes!.join()));
  }
  // Arithmetic on several columns may convert one currency to another.
  const [only, other] = new Map(units.map((one) => [one.name, one])).values();
  if (!only?.unit || other) return finding(false);
  return contradicted(
    `${written} is in ${stated.written}, but "${only.name}" is in ${
      only.codes ? only.unit.toUpperCase() : only.unit
    }`,
    "Write it in the column's unit, or convert it in the step's SQL.",
  );
}

function checkPercent(
  { claim, cited, quantity, written, labels, namesMeasure }: Case,
): UnitFinding | undefined {
  if (quantity.unit !== "%" && quantity.unit !== "pp") return;
  if (claim.kind === "pct_change" || claim.kind === "pct_fall") return finding(true);
  if (claim.kind === "count") {
    return contradicted(
      `${written} is a percentage, but the claim counts rows`,
      'For a share, use the kind "formula".',
    );
  }
  const fields = cited.flatMap(({ fields }) => fields);
  const expr = "to" in claim ? claim.to.expr : claim.expr;
  const [field] = fields;
  if (claim.kind === "formula" || !("name" in expr.term) || !field) {
    return finding(/(?<![\d.])100(?![\d.])/.test(expr.text));
  }
  const { name, unit, type } = field.column;
  if (unit === "%" || PERCENT_NAME.test(name)) return finding(true);
  const { table } = cited[0]!;
  const largest = table.rows.reduce(
    (most, row) => Math.max(most, Math.abs(Number(valueOfCell(row, field)))),
    0,
  );
  if (SHARE_NAME.test(name)) {
    if (largest > 1 || /(?<![\w.])100(?:\.0*)?(?![\w.])/.test(table.step.sql ?? "")) {
      return finding(largest > 1);
    }
    return contradicted(
      `"${name}" is never above 1, so it is read as a fraction, and ${written} is a hundred times too small`,
      `Write it times 100, and declare labels: { ${name}: { unit: "fraction" } } in the config. If it is in percent, declare the unit "%".`,
    );
  }
  const declared = settingsFor(labels, name).unit ?? currencyAmong(name)?.written;
  if (!declared && !(namesMeasure && type === "integer" && largest > 100)) return finding(false);
  return contradicted(
    `${written} is a percentage, but "${name}" is ${declared ? `in ${declared}` : "a count"}`,
    'For a change in percent, use the kind "pct_change".',
  );
}

/** Words that say, in the text or in a column's name, that a number is not in plain units. */
const NAMES_SCALE =
  /(?<![a-z\d,])(?:k|m|mm|mn|bn?|000s?|thousands?|millions?|billions?|hundreds?|cents?|pence|minor|per)(?![a-z])/i;

/** A claim that multiplies a column by a power of ten gives another number than the column holds. */
function checkScale({ computed, context, quantity, written }: Case): UnitFinding | undefined {
  const { kind, factor, subject } = computed;
  const power = Math.log10(factor);
  const isScaled = Math.round(power) !== 0 && Math.abs(power - Math.round(power)) < 1e-9;
  const column = subject[0]?.fields[0]?.column;
  if (
    !isScaled || !column || kind === "other" || quantity.unit !== "" || quantity.form !== "digits"
  ) return;
  const { passage } = context.sentence;
  const around = [passage, passage.leadIn, passage.heading, ...passage.headers];
  const isExplained = NAMES_SCALE.test(column.name) ||
    power < 0 && around.some((one) => NAMES_SCALE.test(one?.text.replace(written, "") ?? ""));
  const isMoney = currencyAmong(written) && currencyAmong(column.name);
  // Money that is scaled up is an assumption already.
  const isWrong = isMoney
    ? power < -1
    : power === 2 && column.type === "integer" && !currencyAmong(column.name);
  if (isExplained || !isWrong) return isMoney && !isExplained ? finding(false) : undefined;
  return contradicted(
    `${written} is "${column.name}" times ${factor}, and the words give no such scale`,
    'Cite the column as it is. If it is kept at another scale, declare its "scale" under "labels" in the config.',
  );
}

const DURATION = /^(second|minute|hour|day|week|month|year)s$/;

/** "4.2 days" must not be said of `resolution_hours`. */
function checkDuration(
  { claim, context, cited, written, quantity }: Case,
): UnitFinding | undefined {
  if (claim.kind !== "value" || !("name" in claim.expr.term) || quantity.unit !== "") return;
  const name = cited[0]?.fields[0]?.column.name ?? "";
  const parts = name.toLowerCase().split(/[_ ]/);
  const held = parts.at(-1)!;
  // `orders_last_30_days` counts orders.
  if (!DURATION.test(held) || /\d/.test(name)) return;
  const said = context.sentence.tokens[context.number.last + 1]?.word ?? "";
  if (!DURATION.test(said) || said === held || parts.includes(said)) return;
  return contradicted(
    `The draft says "${written} ${said}", but "${name}" is in ${held}`,
    `Write it in ${held}, or convert it in the claim's "expr".`,
  );
}

const RATES: [Grain, RegExp][] = [
  ["day", /\b(?:(?:per|an?|each|every) (?:\p{L}+ )?day|daily)\b/u],
  ["week", /\b(?:(?:per|an?|each|every) week|weekly)\b/],
  ["month", /\b(?:(?:per|an?|each|every) month|monthly)\b/],
  ["quarter", /\b(?:(?:per|each|every) quarter|quarterly)\b/],
  ["year", /\b(?:(?:per|an?|each|every) (?:year|annum)|yearly|annually)\b|^annual(?:i[sz]ed)?\b/],
];

function rateIn(text: string): { grain: Grain; words: string } | undefined {
  for (const [grain, pattern] of RATES) {
    const found = pattern.exec(text);
    const rest = text.slice((found?.index ?? 0) + (found?.[0].length ?? 0));
    if (found && !/^ (?:ago|earlier|later|before|after|on|from)\b/.test(rest)) {
      return { grain, words: found[0] };
    }
  }
}

/** "Per day" must not be said of a month's total. */
function checkRate({ claim, context, cited, written, quantity }: Case): UnitFinding | undefined {
  const { sentence: { tokens, passage }, number, own, cues } = context;
  const after = tokens.slice(number.last + 1, number.last + 6).filter((token) =>
    own.includes(token)
  );
  const measure = cues.find((cue) =>
    own.includes(cue.sentence.tokens[cue.first]!) &&
    cited.some(({ fields }) => fields.some(({ name }) => name === cue.name))
  );
  const around = measure ? tokens.slice(Math.max(0, measure.first - 1), measure.last + 4) : [];
  const texts = [after, around].map((some) =>
    some.map(({ word }) => word).join(" ").replace(/[,;:(].*/, "")
  );
  const stated = [...texts, ...passage.headers.map(({ text }) => text.toLowerCase())].map(rateIn)
    .find(Boolean);
  if (!stated || quantity.unit !== "") return;
  const [first] = cited;
  const [field, other] = first?.fields ?? [];
  if (claim.kind !== "value" || !first || !field || other || !("name" in claim.expr.term)) {
    return finding(false);
  }
  const name = field.column.name.replaceAll("_", " ").toLowerCase();
  const named = rateIn(name)?.grain;
  const isComputed = /\b(?:per|avg|average|mean|median|rate|dau|wau|mau|arr|mrr)\b/.test(name) ||
    (field.column.type !== "integer" && /\bavg\s*\(|\//i.test(first.table.step.sql ?? ""));
  const [period] = periodsOf(first);
  const grain = named ??
    (isComputed || !period || first.agg === "sum" ? undefined : grainOf(period));
  // A yearly salary, or a daily price, is measured at any date.
  const isLevel = !named &&
    /\b(?:price|salary|wage|rent|fee|pay|income|earnings|value)s?\b/.test(name);
  // With one row a year, a date may be the end of the year that its row covers.
  const mayBeYearly = stated.grain === "year" && !named &&
    first.table.rows.every((row) => !row.period || row.period.month === period?.month);
  if (!grain || isLevel || mayBeYearly || grain === stated.grain) {
    return finding(grain === stated.grain);
  }
  return contradicted(
    `The draft says "${stated.words}", but ${written} is "${field.column.name}" for one ${grain}`,
    `Divide it in the claim's "expr" or in the step's SQL, or reword the sentence.`,
  );
}
