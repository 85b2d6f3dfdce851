/** The columns of a query or a table, each with the columns that it is made from. */

import { anyOf, type OperandType } from "./types.ts";

/**
 * How a source affects a column, strongest first:
 * - `value`: the column holds it, or something computed from it.
 * - `condition`: it picks or orders the column's values, or a join has made the two equal.
 * - `grouping`: it is only counted, or partitions a window.
 */
export type Role = (typeof ROLES)[number];
const ROLES = ["value", "condition", "grouping"] as const;

/** As a source's column: every column of its table. As its table: any that the query could read. */
export const ANY = "*";

/** Both names are in lower case. */
export interface Source {
  table: string;
  column: string;
  role: Role;
}

/** Each source once, in its strongest role. */
export type Sources = ReadonlyMap<string, Source>;

export const NO_SOURCES: Sources = new Map();
export const UNKNOWN = sourceOf(ANY, ANY);

/** One column of a result. */
export interface Column {
  kind: "column";
  /** In lower case. Undefined where the engine makes one up. */
  name?: string;
  sources: Sources;
  /** Undefined if it is unknown. */
  type?: OperandType;
  /** It may be absent, so it has no sure position, and nor has any that follows. */
  isOptional?: boolean;
}

/** Columns whose number and names are not known, as from a star over a table that is not built. */
export interface ColumnRun {
  kind: "run";
  /** The table whose columns they are, under the same names. */
  table?: string;
  /** Names that none of them has. */
  except: readonly string[];
  /** What any of them may be made from, besides. */
  sources: Sources;
}

export type Output = Column | ColumnRun;

export interface Match {
  sources: Sources;
  /** False if there may be no such column. */
  isCertain: boolean;
  type?: OperandType;
}

export function sourceOf(table: string, column: string): Sources {
  return new Map([[JSON.stringify([table, column]), { table, column, role: "value" }]]);
}

export function union(sets: readonly Sources[]): Sources {
  const filled = [...new Set(sets)].filter(({ size }) => size > 0);
  if (filled.length <= 1) return filled[0] ?? NO_SOURCES;
  const all = new Map<string, Source>();
  for (const set of filled) {
    for (const [key, source] of set) {
      const known = all.get(key);
      if (!known || ROLES.indexOf(source.role) < ROLES.indexOf(known.role)) all.set(key, source);
    }
  }
  return all;
}

/** The sources, none in a stronger role than `role`. */
export function weakened(sources: Sources, role: Role): Sources {
  const isStronger = (source: Source) => ROLES.indexOf(source.role) < ROLES.indexOf(role);
  if (!sources.values().some(isStronger)) return sources;
  return new Map([...sources].map(([key, one]) => [key, isStronger(one) ? { ...one, role } : one]));
}

export function runOf(sources: Sources): ColumnRun {
  return { kind: "run", except: [], sources };
}

export function withSources<T extends Output>(output: T, more: Sources): T {
  return { ...output, sources: union([output.sources, more]) };
}

/** All that any of the columns is made from. */
export function allSources(outputs: readonly Output[]): Sources {
  return union(
    outputs.flatMap((output) =>
      output.kind === "run" && output.table !== undefined
        ? [output.sources, sourceOf(output.table, ANY)]
        : [output.sources]
    ),
  );
}

export function isPlaced(output: Output): output is Column {
  return output.kind === "column" && !output.isOptional;
}

/** The columns whose positions are sure, and those from the first whose position is not. */
export function splitPlaced(outputs: readonly Output[]): [placed: Column[], rest: Output[]] {
  const first = outputs.findIndex((output) => !isPlaced(output));
  const count = first < 0 ? outputs.length : first;
  return [outputs.slice(0, count) as Column[], outputs.slice(count)];
}

/** What the column at each position, counted from 0, may be made from. */
export function sourcesByPosition(outputs: readonly Output[]): (position: number) => Sources {
  const [placed, rest] = splitPlaced(outputs);
  const beyond = rest.length > 0 ? allSources(rest) : UNKNOWN;
  return (position) => placed[position]?.sources ?? beyond;
}

interface NameIndex {
  named: Map<string | undefined, Column[]>;
  runs: ColumnRun[];
  hasRepeats: boolean;
}

const INDEXES = new WeakMap<readonly Output[], NameIndex>();

function indexOf(outputs: readonly Output[]): NameIndex {
  return INDEXES.getOrInsertComputed(outputs, () => {
    const named = Map.groupBy(outputs.filter((one) => one.kind === "column"), ({ name }) => name);
    const runs = outputs.filter((one) => one.kind === "run");
    const hasRepeats = named.entries().some(([name, same]) => name && same.length > 1);
    return { named, runs, hasRepeats };
  });
}

/** Every column that `name` could mean. Undefined if there is none. */
export function findColumn(outputs: readonly Output[], name: string): Match | undefined {
  const { named, runs, hasRepeats } = indexOf(outputs);
  const same = named.get(name) ?? [];
  const isCertain = same.some(isPlaced);
  const found = same.map(({ sources }) => sources);
  // A subquery's second `email` becomes `email_1` or `email:1`, and may take another's name.
  for (let stem = name, cut; (cut = /[_:]\d+$/.exec(stem));) {
    stem = stem.slice(0, cut.index);
    if (hasRepeats) found.push(allSources(named.get(stem) ?? []));
  }
  for (const run of runs.filter(({ except }) => !except.includes(name))) {
    if (run.table !== undefined) found.push(sourceOf(run.table, name));
    if (!isCertain) found.push(run.sources);
  }
  if (!isCertain && named.has(undefined)) found.push(allSources(named.get(undefined)!));
  const type = same.find(isPlaced)?.type;
  return found.length > 0 ? { sources: union(found), isCertain, type } : undefined;
}

/** The columns of a subquery, which may repeat a name. On some engines the first then has it. */
export function asSubquery(outputs: readonly Output[]): readonly Output[] {
  let earlier = NO_SOURCES;
  return outputs.map((one) => {
    if (one.kind === "column") return earlier.size > 0 ? withSources(one, earlier) : one;
    earlier = union([earlier, one.sources]);
    return one;
  });
}

export function withoutColumns(outputs: readonly Output[], names: readonly string[]): Output[] {
  const gone = new Set<string | undefined>(names);
  return outputs.filter((one) => one.kind === "run" || !gone.has(one.name))
    .map((one) => one.kind === "run" ? { ...one, except: [...one.except, ...names] } : one);
}

/** As in `t (a, b)`: the first columns take these names, and the others keep theirs. */
export function renamed(outputs: readonly Output[], names: readonly string[]): readonly Output[] {
  if (names.length === 0) return outputs;
  const at = sourcesByPosition(outputs);
  const [placed, rest] = splitPlaced(outputs);
  const isRestRenamed = names.length > placed.length;
  return [
    ...names.map((name, i): Column => ({
      kind: "column",
      name,
      sources: at(i),
      type: placed[i]?.type,
    })),
    ...placed.slice(names.length),
    ...rest.map((one) => isRestRenamed && isPlaced(one) ? { ...one, isOptional: true } : one),
  ];
}

/** The columns of a UNION, which has the names of its left side. */
export function stackedByPosition(left: readonly Output[], right: readonly Output[]): Output[] {
  const [ours, ourRest] = splitPlaced(left);
  const [theirs, theirRest] = splitPlaced(right);
  const at = sourcesByPosition(right);
  const beyond = allSources([...theirs.slice(ours.length), ...theirRest]);
  return [
    ...ours.map((column, i) => ({
      ...withSources(column, at(i)),
      type: anyOf([column.type, theirs[i]?.type]),
    })),
    ...ourRest.map((output) => ({ ...withSources(output, beyond), type: undefined })),
  ];
}

/** The columns of a UNION BY NAME. */
export function stackedByName(left: readonly Output[], right: readonly Output[]): Output[] {
  const addFrom = (other: readonly Output[]) => (one: Output) => {
    if (one.kind === "run") return one;
    const more = one.name === undefined ? allSources(other) : findColumn(other, one.name)?.sources;
    return { ...withSources(one, more ?? NO_SOURCES), type: undefined };
  };
  const isNew = (one: Output) =>
    one.kind === "run" || one.name === undefined || !findColumn(left, one.name)?.isCertain;
  // A column with no name may or may not join one on the left.
  const added = right.filter(isNew).map(addFrom(left))
    .map((one) => isPlaced(one) && one.name === undefined ? { ...one, isOptional: true } : one);
  return [...left.map(addFrom(right)), ...added];
}
