/** Which tables are built from which. */

import type { Diagnostic } from "../core/diagnostic.ts";

export interface Node {
  name: string;
  file: string;
  /** The names of the tables that it reads. */
  dependsOn: readonly string[];
}

/** Sorts tables so that each follows all that it reads. A cycle is a problem, shown in full. */
export function buildOrder<T extends Node>(tables: readonly T[], problems: Diagnostic[]): T[] {
  const byName = new Map(tables.map((table) => [table.name, table]));
  const ordered = new Set<T>();
  const open = new Set<T>();
  // An explicit stack, because a chain of models can be longer than the call stack.
  const stack = tables.map((table) => ({ table, entered: false })).reverse();
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { table, entered } = next;
    if (entered) {
      open.delete(table);
      ordered.add(table);
    } else if (open.has(table)) {
      problems.push(cycleProblem([...open].slice([...open].indexOf(table)), table));
    } else if (!ordered.has(table)) {
      open.add(table);
      stack.push({ table, entered: true });
      for (const name of table.dependsOn.toReversed()) {
        const input = byName.get(name);
        if (input) stack.push({ table: input, entered: false });
      }
    }
  }
  return [...ordered];
}

/** The named tables and all that they are built from. `tables` are in build order. */
export function withUpstream(tables: readonly Node[], names: Iterable<string>): Set<string> {
  const found = new Set(names);
  for (const { name, dependsOn } of tables.toReversed()) {
    if (found.has(name)) dependsOn.forEach((input) => found.add(input));
  }
  return found;
}

/** The named tables and all that is built from them. `tables` are in build order. */
export function withDownstream(tables: readonly Node[], names: Iterable<string>): Set<string> {
  const found = new Set(names);
  for (const { name, dependsOn } of tables) {
    if (dependsOn.some((input) => found.has(input))) found.add(name);
  }
  return found;
}

function cycleProblem(cycle: Node[], first: Node): Diagnostic {
  return {
    code: "model-cycle",
    message: `These models read each other in a cycle: ${
      [...cycle, first].map(({ name }) => name).join(" -> ")
    }`,
    place: { file: first.file, line: 1 },
    hint: "Move what they share into a model of its own, which reads none of them.",
  };
}
