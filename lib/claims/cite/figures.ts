/** Every number that one reference can give: cells, rates, row counts, sums and means. */

import { measuredIn } from "../../core/units.ts";
import { flatCell, type Measured, type Value } from "../../core/value.ts";
import { type Period, periodsIn } from "../../prose/periods.ts";
import {
  type Field,
  type Name,
  type Table,
  type TableRow,
  valueOfCell,
  type Vocabulary,
} from "../wording/vocabulary.ts";

export type Where = Record<string, Value>;

export interface Figure extends Measured {
  kind: "cell" | "rate" | "count" | "sum" | "mean";
  value: number;
  rows: RowSet;
  formula: Formula;
  agg?: "sum" | "mean";
  period?: Period;
}

/** A row, or the rows that share some labels. */
export interface RowSet {
  table: Table;
  members: TableRow[];
  where: Where;
  /** One for each column of `where`. */
  picks: Label[];
  /** The other labels that all its rows have. */
  remarks: Label[];
  period?: Period;
  /** Equal for sets that differ only in their period. */
  series: string;
}

export interface Label {
  /** Undefined for a NULL, a period, and a value that no words can name. */
  name?: Name;
  /** How many values its column has. */
  rivals: number;
  /** A NULL or a "total": what is meant where the words name no value of its column. */
  isDefault: boolean;
}

/** A numeric column, or arithmetic over the columns of one row. */
export interface Formula extends Measured {
  kind: Figure["kind"];
  /** Empty for a count. */
  expr: string;
  fields: Field[];
  /** Equal for formulas that differ only in their period. */
  series: string;
  period?: Period;
  read(row: TableRow): number;
}

/** Past this many, a step's rates are found only as the ratio of two cells. */
const MOST_RATES = 2000;

const IS_TOTAL = /^(?:total|all|overall|both)\b/i;

const COUNT: Formula = { kind: "count", expr: "", fields: [], series: "", read: () => 1 };

const catalogues = new WeakMap<Table, Catalogue>();

export function catalogueOf(table: Table): Catalogue {
  return catalogues.getOrInsertComputed(table, () => new Catalogue(table));
}

/** A step's figures, indexed by the names and periods of their rows. */
export class Catalogue {
  /** The columns that describe a row, where the others measure it. */
  readonly describing: string[];
  /** A set for each row that a `where` can pick alone. */
  readonly singles = new Map<TableRow, RowSet>();
  /** All the rows, and then those that share each label. */
  readonly groups: RowSet[] = [];
  readonly byName = new Map<Name, RowSet[]>();
  readonly byPeriod = new Map<string, { period: Period; sets: RowSet[] }>();
  readonly cells: Formula[];
  readonly #table: Table;
  readonly #formulas: Formula[];
  readonly #figures = new Map<RowSet, Figure[]>();
  readonly #rivals = new Map<string, number>();

  constructor(table: Table) {
    const { step, rows, fields } = this.#table = table;
    this.describing = step.columns.filter((one) => !fields.some(({ column }) => column === one))
      .map(({ name }) => name);
    this.cells = asSeries(fields.map(cellFormula));
    const hasRates = !step.check && rows.length * fields.length ** 2 <= MOST_RATES;
    this.#formulas = [...this.cells, ...acrossPeriods(this.cells)]
      .concat(hasRates ? rateFormulas(this.cells) : []);

    const key = this.#keyColumns();
    for (const members of groupedBy(rows, key)) {
      if (members.length === 1) this.singles.set(members[0]!, this.#rowSet(members, key));
    }
    if (!step.check && rows.length > 0) {
      this.groups = [[], ...this.describing.map((name) => [name])].flatMap((by) =>
        groupedBy(rows, by)
          .filter(({ length }) => by.length === 0 || length > 1 && length < rows.length)
          .map((members) => this.#rowSet(members, by))
      );
    }
    for (const set of [...this.singles.values(), ...this.groups]) {
      const { picks, remarks, period } = set;
      for (const name of [...picks, ...remarks].flatMap(({ name }) => name ?? [])) {
        this.byName.getOrInsert(name, []).push(set);
      }
      if (period) this.byPeriod.getOrInsert(keyOf(period), { period, sets: [] }).sets.push(set);
    }
  }

  /** The same objects every time. */
  figuresOf(rows: RowSet): Figure[] {
    return this.#figures.getOrInsertComputed(rows, () => {
      const { members, members: { length } } = rows;
      const total = ({ read }: Formula) => members.reduce((sum, row) => sum + read(row), 0);
      const figure = (formula: Formula, agg?: Figure["agg"]): Figure => ({
        kind: agg ?? formula.kind,
        value: total(formula) / (agg === "mean" ? length : 1),
        rows,
        formula,
        agg,
        period: formula.period ? { ...rows.period, ...formula.period } : rows.period,
        ...measuredIn(formula),
      });
      const aggregated = length > 1 ? this.cells : [];
      const all = this.singles.get(members[0]!) === rows
        ? this.#formulas.map((formula) => figure(formula))
        : [
          figure(COUNT),
          ...aggregated.flatMap((one) => [figure(one, "sum"), figure(one, "mean")]),
        ];
      return all.filter(({ value }) => Number.isFinite(value));
    });
  }

  /** Undefined if no `where` picks exactly these rows. */
  groupOf(members: TableRow[]): RowSet | undefined {
    const agrees = (row: TableRow, name: string) => row.values[name] === members[0]!.values[name];
    const shared = this.describing.filter((name) => members.every((row) => agrees(row, name)));
    const picked = this.#table.rows.filter((row) => shared.every((name) => agrees(row, name)));
    return picked.length === members.length ? this.#rowSet(members, shared) : undefined;
  }

  /** Columns that tell the rows apart as far as any can, with none to spare. Labels are preferred. */
  #keyColumns(): string[] {
    const { rows, step } = this.#table;
    const distinct = (key: string[]) => groupedBy(rows, key).length;
    const names = distinct(this.describing) === rows.length
      ? this.describing
      : [...new Set([...this.describing, ...step.columns.map(({ name }) => name)])];
    const most = distinct(names);
    return names.reduceRight((key, name) => {
      const without = key.filter((other) => other !== name);
      return distinct(without) === most ? without : key;
    }, names);
  }

  #rowSet(members: TableRow[], by: string[]): RowSet {
    const table = this.#table;
    const first = members[0]!;
    const columns = table.step.columns.filter(({ name }) => by.includes(name));
    const labelIn = (column: string, name: Name | undefined): Label => ({
      name,
      rivals: this.#rivals.getOrInsertComputed(
        column,
        () => groupedBy(table.rows, [column]).length,
      ),
      isDefault: name ? IS_TOTAL.test(name.text) : first.values[column] === null,
    });
    const picks = columns.map(({ name }) =>
      labelIn(name, first.labels[table.labels.findIndex(({ column }) => column === name)])
    );
    const remarks = table.labels.flatMap(({ column }, i) =>
      !by.includes(column) && members.every(({ labels }) => labels[i] === first.labels[i])
        ? labelIn(column, first.labels[i])
        : []
    );
    const names = picks.flatMap(({ name }) => name ?? []);
    // "Balance at 31 March 2019" is a label, and yet says when.
    const dated = first.period ? undefined : names.find(periodInLabel);
    return {
      table,
      members,
      where: Object.fromEntries(columns.map((one) => [one.name, flatCell(first.values, one)])),
      picks,
      remarks,
      period: dated ? periodInLabel(dated) : sharedPeriod(members),
      series: names.filter((name) => name !== dated).map(({ text }) => text).join("\n"),
    };
  }
}

const sorted = new WeakMap<Vocabulary, Figure[]>();

/** The figures of every step, in order of value. */
export function allFigures(vocabulary: Vocabulary): Figure[] {
  return sorted.getOrInsertComputed(
    vocabulary,
    () =>
      [...vocabulary.tables.values()].map(catalogueOf).flatMap((catalogue) =>
        [...catalogue.singles.values(), ...catalogue.groups].flatMap((rows) =>
          catalogue.figuresOf(rows)
        )
      ).sort((a, b) => a.value - b.value),
  );
}

/** Whether two figures measure the same thing, whatever their rows and periods. */
export function isSameMeasure(a: Figure, b: Figure): boolean {
  return a.rows.table === b.rows.table && a.formula.series === b.formula.series;
}

/** Whether two figures differ only in their period. */
export function isSameSeries(a: Figure, b: Figure): boolean {
  return isSameMeasure(a, b) && a.kind === b.kind && a.rows.series === b.rows.series;
}

/** Equal for equal periods. */
export function keyOf(period: Period | undefined): string {
  const { year, half, quarter, month, week, day } = period ?? {};
  return [year, half, quarter, month, week, day].join();
}

function groupedBy(rows: TableRow[], names: string[]): TableRow[][] {
  const groups = Map.groupBy(rows, ({ values }) => JSON.stringify(names.map((one) => values[one])));
  return [...groups.values()];
}

const labelPeriods = new WeakMap<Name, Period | undefined>();

function periodInLabel(name: Name): Period | undefined {
  return labelPeriods.getOrInsertComputed(name, () => {
    const [only, other] = periodsIn(name.text);
    return other ? undefined : only?.period;
  });
}

/** The rows' one period or, failing that, their one year. */
function sharedPeriod([first, ...others]: TableRow[]): Period | undefined {
  const { period } = first!;
  if (!period || others.every((row) => keyOf(row.period) === keyOf(period))) return period;
  const { year, isFiscal } = period;
  return year && others.every((row) => row.period?.year === year) ? { year, isFiscal } : undefined;
}

function cellFormula(field: Field): Formula {
  const { column, group, name, period } = field;
  return {
    kind: "cell",
    expr: [column.name, group ?? []].flat().map(quoted).join("."),
    fields: [field],
    series: name.text,
    period,
    read: (row) => Number(valueOfCell(row, field) ?? NaN) * (column.times ?? 1),
    ...group === undefined && measuredIn(column),
  };
}

/** Columns such as "2019", "2018 (restated)" and "2017" are one measure. */
function asSeries(cells: Formula[]): Formula[] {
  const dated = cells.filter(({ period }) => period);
  const names = new Set(dated.map(({ series }) => series));
  const isOne = names.has("") &&
    new Set(dated.map(({ period }) => keyOf(period))).size === dated.length;
  return isOne ? cells.map((one) => one.period ? { ...one, series: "" } : one) : cells;
}

function rateFormulas(cells: Formula[]): Formula[] {
  return cells.flatMap((top) =>
    cells.filter((one) => one !== top && keyOf(one.period) === keyOf(top.period)).map((bottom) => ({
      kind: "rate",
      expr: `${top.expr} / ${bottom.expr}`,
      fields: [...top.fields, ...bottom.fields],
      series: `${top.series} / ${bottom.series}`,
      period: top.period,
      read: (row) => top.read(row) / bottom.read(row),
    }))
  );
}

/** The sum and the mean of a measure that has a column for each of three or more periods. */
function acrossPeriods(cells: Formula[]): Formula[] {
  const families = Map.groupBy(cells.filter(({ period }) => period), ({ series }) => series);
  return [...families].filter(([, family]) => family.length > 2).flatMap(([series, family]) => {
    const expr = family.map((one) => one.expr).join(" + ");
    const fields = family.flatMap((one) => one.fields);
    const sum = (row: TableRow) => family.reduce((sum, { read }) => sum + read(row), 0);
    const mean = (row: TableRow) => sum(row) / family.length;
    return [
      { kind: "sum", expr, fields, series, read: sum },
      { kind: "mean", expr: `(${expr}) / ${family.length}`, fields, series, read: mean },
    ];
  });
}

function quoted(name: string): string {
  return /^[\p{L}_][\p{L}\d_]*$/u.test(name) ? name : `"${name.replaceAll('"', '""')}"`;
}
