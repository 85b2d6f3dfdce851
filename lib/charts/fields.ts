/** A result's columns as fields that an axis can show, and the role that each has in a chart. */

import { Decimal } from "../core/decimal.ts";
import { findNamed, suggest } from "../core/names.ts";
import { isNumeric, type ResultSet, showValue, type Value } from "../core/value.ts";
import { capitalized } from "../core/wording.ts";
import { cannotDraw, type ChartSettings, type Intent } from "./chart_settings.ts";

export interface Field {
  name: string;
  /** The name as an axis shows it. */
  title: string;
  kind: "number" | "time" | "category";
  values: Value[];
  /** Written after each of its numbers. */
  unit?: "%";
  /** If its numbers are known to be percentages: the factor that makes them percentage points. */
  scale?: number;
}

export const NO_VALUE = "(no value)";

const MONTH = /^\d{4}-(0[1-9]|1[0-2])$/;
const INSTANT =
  /^(\d{4}-\d\d(?:-\d\d)?)(?:[ T](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

export function fieldsOf({ columns, rows }: ResultSet): Field[] {
  return columns.map(({ name, type, unit, scale }, index) => {
    const values = rows.map((row) => row[index] ?? null);
    // No SQL type holds a month, so "2026-08" arrives as text.
    const isTime = type === "date" || type === "timestamp" || holdsMonths(values);
    return {
      name,
      title: capitalized(printable(name.replaceAll("_", " "))),
      kind: isNumeric(type) ? "number" : isTime ? "time" : "category",
      values,
      ...unit && { scale: scale ?? 1 },
    };
  });
}

/**
 * A field as percentages. Its values are fractions unless it has a `scale`. The arithmetic is
 * decimal, so that 0.07 is exactly 7.
 */
export function inPercent(field: Field): Field {
  const values = positionsOf(field).map((at) =>
    at && new Decimal(at).times(field.scale ?? 100).toNumber()
  );
  return { ...field, values, unit: "%" };
}

/** Whether its values need a title: "North" explains itself; "2" and "true" do not. */
export function titleIfNeeded({ title, values }: Field): string | null {
  return values.some((value) => typeof value === "string") ? null : title;
}

export function holdsMonths(values: Value[]): boolean {
  const present = values.filter((value) => value !== null);
  return present.length > 0 && present.every((value) => MONTH.test(String(value)));
}

/** Each row's position on a scale. A time is in milliseconds, and is UTC unless it names a zone. */
export function positionsOf({ name, kind, values }: Field): (number | null)[] {
  return values.map((value) => {
    if (value === null) return null;
    const position = kind === "time" ? instantOf(String(value)) : Number(value);
    if (Number.isFinite(position)) return position;
    const shown = typeof value === "number" ? value : showValue(value);
    throw cannotDraw(
      `"${name}" holds ${shown}, which has no place on an axis`,
      "Correct the value, or leave its row out in the query.",
    );
  });
}

function instantOf(text: string): number {
  const [, day, time = "00:00", zone = "Z"] = INSTANT.exec(text) ?? [];
  if (day === undefined) return NaN;
  return Date.parse(`${MONTH.test(day) ? `${day}-01` : day}T${time}${zone}`);
}

/** Each row's label. Text that would pass for another value, such as "a " for "a", is quoted. */
export function labelsOf({ kind, values }: Field): string[] {
  return values.map((value) => {
    if (value === null) return NO_VALUE;
    const text = String(value);
    if (kind === "time" && MONTH.test(text)) {
      const month = new Date(instantOf(text)).toUTCString().slice(8, 11);
      return `${month} ${text.slice(0, 4)}`;
    }
    if (text !== "" && text !== NO_VALUE && text === printable(text)) return text;
    return JSON.stringify(text).replace(UNPRINTABLE, "\uFFFD");
  });
}

/** The distinct labels: times and numbers ascending, and categories as the query ordered them. */
export function domainOf(field: Field): string[] {
  const positions = field.kind === "category" ? [] : positionsOf(field);
  const at = (row: number) => positions[row] ?? Number.MAX_VALUE;
  const rows = [...labelsOf(field).entries()].sort(([a], [b]) => at(a) - at(b));
  return [...new Set(rows.map(([, label]) => label))];
}

const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\uFFFE\uFFFF]/gu;

/** Text on one line, without what XML cannot hold or what would reorder its neighbours. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, " ").replace(/\s+/g, " ").trim();
}

export interface Roles {
  intent: Intent;
  /** Only a histogram has none. */
  x?: Field;
  y: Field;
  color?: Field;
  interval?: { low: Field; high: Field };
}

export type RolesWithX = Roles & { x: Field };

const ROLES = ["x", "y", "color", "low", "high"] as const;
type Role = typeof ROLES[number];
type Named = Partial<Record<Role, Field>>;

const INTENT_BY_X = { time: "trend", category: "comparison", number: "relationship" } as const;

const isNumber = (field: Field) => field.kind === "number";
const isUnique = ({ values }: Field) => new Set(values).size === values.length;

/** Goes by the settings, then by the columns' types. Throws a `Failure` if that is ambiguous. */
export function assignRoles(settings: ChartSettings, fields: Field[]): Roles {
  const named = findRoles(settings, fields);
  const unassigned = fields.filter((field) => !Object.values(named).includes(field));
  const numbers = unassigned.filter(isNumber);
  const keys = unassigned.filter((field) => !isNumber(field));
  const intent = settings.intent ?? (named.x && INTENT_BY_X[named.x.kind]);
  if (intent === undefined) {
    throw cannotDraw(
      "The chart does not say what to show",
      "Give an intent (trend, comparison, composition, distribution or relationship), or x and y.",
    );
  }
  const interval = intervalOf(named, intent);

  if (intent === "distribution") {
    const given = [named.x, named.y, named.color].filter((field) => field !== undefined);
    const y = named.y ?? given.find(isNumber) ?? onlyCandidate(numbers, "y");
    const [x, extra] = given.filter((field) => field !== y);
    if (extra || (x && x === named.x && isNumber(x))) {
      throw cannotDraw(
        "A distribution takes one number, and at most one category to group it by",
        'For rows that are already counted, use the intent "comparison".',
      );
    }
    return { intent, x, y: requireNumber(y, "y") };
  }

  if (intent === "relationship") {
    // Types cannot tell two numbers apart, and either way round is a true picture.
    const isPair = !named.x && !named.y && numbers.length === 2;
    const x = requireNumber(
      named.x ?? onlyCandidate(isPair ? numbers.slice(0, 1) : numbers, "x"),
      "x",
    );
    const y = requireNumber(
      named.y ?? onlyCandidate(numbers.filter((field) => field !== x), "y"),
      "y",
    );
    return { intent, x, y, color: named.color };
  }

  const y = requireNumber(named.y ?? onlyCandidate(numbers, "y"), "y");
  const x = named.x ?? chooseKey(keys.length > 0 ? keys : numbers.filter((field) => field !== y));
  const others = keys.filter((field) => field !== x);
  const color = named.color ?? (others.length === 1 && !isUnique(x) ? others[0] : undefined);
  return { intent, x, y, color, interval };
}

function findRoles(settings: ChartSettings, fields: Field[]): Named {
  const named: Named = {};
  for (const role of ROLES) {
    const name = settings[role];
    if (name === undefined) continue;
    const field = fields.find((field) => field.name === name) ?? findNamed(fields, name);
    if (!field) {
      const names = fields.map((field) => field.name);
      throw cannotDraw(`The result has no column "${name}" for ${role}`, suggest(name, names));
    }
    named[role] = field;
  }
  // Numbers across and categories down is how a horizontal bar chart is described.
  const { x, y } = named;
  const isSideways = y && !isNumber(y) && (!x || isNumber(x)) && y.values.some((v) => v !== null);
  return x && isSideways ? { ...named, x: y, y: x } : named;
}

function intervalOf({ low, high }: Named, intent: Intent): Roles["interval"] {
  if (!low && !high) return;
  if (!low || !high) throw cannotDraw("An interval needs both ends", "Give both low and high.");
  if (intent !== "trend" && intent !== "comparison") {
    throw cannotDraw(
      `A ${intent} cannot show an interval`,
      'Use the intent "comparison" or "trend".',
    );
  }
  return { low: requireNumber(low, "low"), high: requireNumber(high, "high") };
}

/** The only time or, failing that, the only column that tells every row apart. */
function chooseKey(keys: Field[]): Field {
  const shortlists = [keys.filter(({ kind }) => kind === "time"), keys.filter(isUnique)];
  return onlyCandidate(shortlists.find(({ length }) => length === 1) ?? keys, "x");
}

function onlyCandidate(candidates: Field[], role: Role): Field {
  const [first, second] = candidates;
  if (!first) {
    throw cannotDraw(
      `The result has no ${role === "y" ? "column of numbers" : "column"} left for ${role}`,
      "Select one in the query. A column that holds only NULL has no numbers.",
    );
  }
  if (!second) return first;
  const names = candidates.map(({ name }) => `"${name}"`).join(", ");
  throw cannotDraw(
    `More than one column could be ${role}: ${names}`,
    `Name one, as "${role}: ${first.name}".`,
  );
}

function requireNumber(field: Field, role: Role): Field {
  if (field.values.every((value) => value === null)) {
    throw cannotDraw(
      `"${field.name}" is NULL in every row`,
      "Check the query's joins and filters.",
    );
  }
  if (isNumber(field)) return field;
  throw cannotDraw(
    `${role} must be a number, but "${field.name}" is a ${field.kind}`,
    "Name a numeric column, or cast this one in the query.",
  );
}
