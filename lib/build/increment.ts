/** Builds an incremental model: the rows that it had, and the increment that its SQL selects. */

import { Failure, placeAt } from "../core/diagnostic.ts";
import { findNamed, suggest } from "../core/names.ts";
import { type Column, isNumeric } from "../core/value.ts";
import {
  type Dialect,
  type Engine,
  type History,
  SqlError,
  type TableInfo,
  type TypeChange,
} from "../engines/engine.ts";
import { withUpstream } from "../project/graph.ts";
import { type Model, selectOf } from "../project/model.ts";
import type { Project } from "../project/project.ts";
import { subquery } from "../sql/statements.ts";
import { cannotExtend, definitionOf, HISTORY_VERSION } from "./history.ts";
import { type IncrementalTable, nextLoads } from "./loads.ts";

/** How many of an increment's rows are fetched, for an engine that types columns by their values. */
const SAMPLE_ROWS = 100;

interface Context {
  engine: Engine;
  project: Project;
  /** What the new table is recorded with. */
  keys: Pick<History, "key" | "inputs">;
  /** Undefined for a build from scratch. */
  previous?: IncrementalTable;
  /** Why it is built from scratch, if it is. */
  cause: NonNullable<History["start"]>["cause"];
  lineage: History["lineage"];
}

/** Its notes say what this run did. Throws a `Failure` or a `SqlError`. */
export function buildIncremental(model: Model, context: Context): Promise<TableInfo> {
  const builder = new IncrementBuilder(model, context);
  return context.previous ? builder.extend(context.previous) : builder.start();
}

/** By a table's name, a SELECT to read in its place. */
type Inputs = ReadonlyMap<string, string>;

export function withInputs(
  sql: string,
  { inputs, dialect }: { inputs: Inputs; dialect: Dialect },
): string {
  if (inputs.size === 0) return sql;
  const ctes = Array.from(inputs, ([name, select]) => `${dialect.quote(name)} as (${select})`);
  return `with ${ctes.join(", ")} select * from ${subquery(sql)} as tieout_model`;
}

/** The table's rows in their new types. Empty if no type changes. */
function convertedRows(
  { name: table, columns }: TableInfo,
  { conversions, dialect: { quote } }: { conversions: TypeChange[]; dialect: Dialect },
): Inputs {
  if (!conversions.some(({ cell }) => cell)) return new Map();
  const cells = columns.map(({ name }) =>
    `${findNamed(conversions, name)?.cell ?? quote(name)} as ${quote(name)}`
  );
  return new Map([[table, `select ${cells} from ${quote(table)}`]]);
}

class IncrementBuilder {
  readonly #model: Model;
  readonly #context: Context;
  readonly #quote: (name: string) => string;
  readonly #table: string;

  constructor(model: Model, context: Context) {
    this.#model = model;
    this.#context = context;
    this.#quote = context.engine.dialect.quote;
    this.#table = this.#quote(model.name);
  }

  async start(): Promise<TableInfo> {
    const table = await this.#store(selectOf(this.#model));
    await this.#requireValidKeys(table.columns);
    return { ...table, notes: ["built from scratch"] };
  }

  async extend(previous: IncrementalTable): Promise<TableInfo> {
    const { incrementSql = "", config } = this.#model;
    const { dialect } = this.#context.engine;
    const written = selectOf({ ...this.#model, sql: incrementSql });
    const conversions = await this.#typeChanges(written, previous);
    const inputs = convertedRows(previous, { conversions, dialect });
    // The increment may compute from the earlier rows, and so reads them as they will be stored.
    const increment = withInputs(written, { inputs, dialect });
    const select = `${subquery(increment)} as tieout_rows`;
    const [rows] = inputs.values();
    const earlier = rows ? `(${rows}) as tieout_earlier` : this.#table;
    const filled = await this.#filledColumns(previous);
    await this.#requireSameColumns(previous, { select, filled });

    const names = this.#list(previous.columns);
    // A column with no value yet has no settled type, and takes the increment's.
    const cells = previous.columns.map((column) =>
      `${filled.includes(column) ? "" : "null as "}${this.#quote(column.name)}`
    );
    const sides = { old: `${cells} from ${earlier}`, fresh: `${names} from ${select}` };
    const { sql, notes } = config.unique_key
      ? this.#merging(sides, previous)
      : await this.#appending(sides, { previous, conversions, earlier });
    const table = await this.#store(sql);
    this.#requireSameTypes(filled, table.columns);
    await this.#requireValidKeys(table.columns);
    return { ...table, notes: [`rows: ${previous.rows} before, ${table.rows} now`, ...notes] };
  }

  /** The increment is read once, so a row is replaced only by one that is really added. */
  #merging({ old, fresh }: Sides, { columns }: TableInfo): Plan {
    const both = `select 0 as tieout_age, ${old} union all select 1, ${fresh}`;
    const newest = `max(tieout_age) over (partition by ${this.#list(this.#keyIn(columns))})`;
    const ranked = `select tieout_both.*, ${newest} as tieout_newest from (${both}) as tieout_both`;
    const sql = `select ${this.#list(columns)} from (${ranked}) as tieout_ranked
      where tieout_age = tieout_newest`;
    return { sql, notes: [] };
  }

  /**
   * An increment that computes from earlier floats gives floats. So its types are found with those
   * rows first converted to the types of a build from scratch, if the SQL for that still runs.
   */
  async #typeChanges(increment: string, previous: TableInfo): Promise<TypeChange[]> {
    const table = previous.name;
    const { engine, engine: { dialect } } = this.#context;
    if (!engine.typeChanges) return [];
    const fromScratch = engine.typeChanges({ table, sql: selectOf(this.#model) });
    const conversions = await fromScratch.catch((error) => {
      if (!(error instanceof SqlError)) throw error;
      return [];
    });
    const inputs = convertedRows(previous, { conversions, dialect });
    return await engine.typeChanges({ table, sql: withInputs(increment, { inputs, dialect }) });
  }

  /** A model also runs when its input is the same, as after an upgrade, and must not add it twice. */
  async #appending(
    { old, fresh }: Sides,
    { previous, conversions, earlier }: {
      previous: IncrementalTable;
      conversions: TypeChange[];
      earlier: string;
    },
  ): Promise<Plan> {
    const { columns } = previous;
    const { asText } = this.#context.engine.dialect;
    // A table with no `start` has rows from when decimals were floats, and empty text was NULL.
    const cells = columns.map(({ name, type }) => {
      const column = this.#quote(name);
      if (type === "text") return `nullif(${asText(column)}, '')`;
      return findNamed(conversions, name)?.rounded?.(column) ?? column;
    });
    const compared = (side: string) =>
      `select ${previous.history.start ? side : `${cells} from (select ${side}) as tieout_side`}`;
    const count = (operator: string) =>
      `(select count(*) from (${compared(fresh)} ${operator} ${compared(old)}) as tieout_compared)`;
    const [unseen, seen] = await this.#counts(
      `select ${count("except")} as unseen, ${count("intersect")} as seen`,
    );
    // Earlier rows may have been computed in floats, where the engine is exact today.
    const isSameInFloats = async () => {
      const { engine } = this.#context;
      if (!engine.dialect.isLooselyTyped || !columns.some(({ type }) => type === "float")) {
        return false;
      }
      const { rows } = await engine.read(`select ${count("except")}`, { asVersion1: true });
      return rows[0]?.[0] === 0;
    };
    if (unseen === 0 || await isSameInFloats()) {
      const notes = seen || unseen
        ? ["nothing was added: the table has every row of the increment"]
        : [];
      return { sql: `select * from ${earlier}`, notes };
    }
    const notes = seen ? [`${seen} of the added rows repeat earlier ones: set a unique_key`] : [];
    return { sql: `select ${old} union all select ${fresh}`, notes };
  }

  #store(sql: string): Promise<TableInfo> {
    const { engine, project, keys, previous, cause, lineage } = this.#context;
    const { name, config } = this.#model;
    const start = { at: new Date().toISOString(), cause };
    const upstream = withUpstream(project.tables, [name]);
    const history: History = {
      version: HISTORY_VERSION,
      ...keys,
      definition: previous?.history.definition ?? definitionOf(this.#model),
      upstream: [...upstream.union(new Set(previous?.history.upstream))],
      lineage,
      loads: nextLoads(keys.key, previous?.history),
      start: previous ? previous.history.start : start,
      full_refresh: config.full_refresh,
    };
    return engine.build({ name, sql, history }, keys.key);
  }

  async #filledColumns({ columns }: TableInfo): Promise<Column[]> {
    const counts = await this.#counts(
      `select ${columns.map(({ name }) => `count(${this.#quote(name)})`)} from ${this.#table}`,
    );
    return columns.filter((_, i) => counts[i] !== 0);
  }

  async #requireSameColumns(
    previous: TableInfo,
    { select, filled }: { select: string; filled: Column[] },
  ): Promise<void> {
    const { engine } = this.#context;
    const { columns, rows } = await engine.read(`select * from ${select} limit ${SAMPLE_ROWS}`);
    const missingFrom = (others: Column[]) => ({ name }: Column) => !findNamed(others, name);
    const changes = [
      ...columns.filter(missingFrom(previous.columns)).map(({ name }) => `${name} is new`),
      ...previous.columns.filter(missingFrom(columns)).map(({ name }) => `${name} is gone`),
    ];
    if (changes.length > 0) {
      throw cannotExtend(this.#model, {
        cause: `its columns changed (${changes.join(", ")})`,
        remedy: "Select the columns that it had",
      });
    }
    this.#requireSameTypes(filled, columns.filter((_, i) => rows.some((row) => row[i] !== null)));
  }

  /** Engines would convert the values, each in its own way, and `'007'` would stop matching `7`. */
  #requireSameTypes(earlier: Column[], columns: Column[]): void {
    for (const { name, type: was } of earlier) {
      const type = findNamed(columns, name)?.type ?? was;
      if (type === was || isNumeric(type) && isNumeric(was)) continue;
      throw cannotExtend(this.#model, {
        cause: `its column ${name} changed from ${was} to ${type}`,
        remedy: "Cast the column, or declare its type under sources",
      });
    }
  }

  /** The error quotes no key values, as they may be hidden. */
  async #requireValidKeys(columns: Column[]): Promise<void> {
    const key = this.#keyIn(columns);
    if (key.length === 0) return;
    const isNull = key.map(({ name }) => `${this.#quote(name)} is null`).join(" or ");
    const columnList = this.#list(key);
    const [nulls, repeats] = await this.#counts(
      `select coalesce(sum(no_key * n), 0) as no_key, coalesce(sum((1 - no_key) * n), 0) as shared
       from (select case when ${isNull} then 1 else 0 end as no_key, count(*) as n
         from ${this.#table} group by ${columnList} having count(*) > 1 or ${isNull}) as problems`,
    );
    const problems = [
      nulls && `is NULL in ${nulls} ${nulls === 1 ? "row" : "rows"}`,
      repeats && `is repeated in ${repeats} rows`,
    ].filter(Boolean);
    if (problems.length === 0) return;
    const written = key.map(({ name }) => name).join(", ");
    throw this.#badKey(`its unique_key (${written}) ${problems.join(" and ")}`, {
      hint: "Select one row for each key, as with row_number(), and leave out or fill NULL keys. " +
        "Nothing was added.",
    });
  }

  #keyIn(columns: Column[]): Column[] {
    return (this.#model.config.unique_key ?? []).map((name) => {
      const column = findNamed(columns, name);
      if (column) return column;
      const hint = suggest(name, columns.map((real) => real.name));
      throw this.#badKey(`its unique_key names "${name}", which it does not select`, { hint });
    });
  }

  #badKey(cause: string, { hint }: { hint: string }): Failure {
    const { name, file, template } = this.#model;
    const place = placeAt(template, { file, offset: Math.max(0, template.indexOf("unique_key")) });
    const message = `Cannot build "${name}": ${cause}`;
    return new Failure({ code: "bad-unique-key", message, place, hint });
  }

  #list(columns: Column[]): string {
    return columns.map(({ name }) => this.#quote(name)).join(", ");
  }

  async #counts(sql: string): Promise<number[]> {
    return (await this.#context.engine.read(sql)).rows.flat().map(Number);
  }
}

/** The earlier rows and the increment, each as what follows the word SELECT. */
interface Sides {
  old: string;
  fresh: string;
}

interface Plan {
  sql: string;
  notes: string[];
}
