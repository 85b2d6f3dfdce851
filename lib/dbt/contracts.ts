/** An enforced contract, which dbt leaves to the database, as tests of the built table. */

import { type Declared, isRecord } from "../core/declared.ts";
import type { DbtNode } from "./nodes.ts";
import { type Reading, unsupported } from "./reading.ts";
import { columnTypeOf } from "./seeds.ts";
import type { TestOf } from "./testing.ts";
import { listAt, textAt } from "./yaml_file.ts";

export function contractTests(
  { name: table, entry, settings }: DbtNode,
  reading: Reading,
): TestOf[] {
  if (!entry || !isRecord(settings.contract) || !settings.contract.enforced) return [];
  const columns = listAt(entry, "columns").map((column) => ({
    column,
    name: textAt(column, "name") ?? "",
  }));
  const types = columns.map(({ column, name }) => {
    const type = columnTypeOf(textAt(column, "data_type") ?? "") ?? "any";
    // Engines differ on which of the two a calculation gives.
    return [name, type === "decimal" || type === "float" ? "number" : type];
  });
  const options = { columns: Object.fromEntries(types) };
  return [
    { table, origin: entry, label: "contract", kind: "contract", options },
    ...columns.flatMap(({ column, name }) =>
      listAt(column, "constraints")
        .flatMap((rule) => constraintTests(rule, { table, columns: [name], reading }))
    ),
    ...listAt(entry, "constraints").flatMap((rule) => {
      const columns = listAt(rule, "columns").map(({ value }) => String(value));
      return constraintTests(rule, { table, columns, reading });
    }),
  ];
}

function constraintTests(
  origin: Declared,
  { table, columns, reading }: { table: string; columns: string[]; reading: Reading },
): TestOf[] {
  const type = textAt(origin, "type");
  const test = (kind: string, options: Record<string, unknown> = {}, column?: string) => {
    const label = `${column === undefined ? "" : `${column}.`}${kind}_constraint`;
    return { table, origin, label, kind, column, options };
  };
  const notNull = columns.map((column) => test("not_null", {}, column));
  const unique = columns.length === 1
    ? test("unique", {}, columns[0])
    : test("unique_combination_of_columns", { combination_of_columns: columns });
  if (type === "not_null" && columns.length > 0) return notNull;
  if (type === "unique") return [unique];
  if (type === "primary_key") return [...notNull, unique];
  if (type === "check") {
    return [test("expression_is_true", { expression: textAt(origin, "expression") })];
  }
  unsupported(
    { feature: String(type), what: `a ${type} constraint`, place: origin.placeOf() },
    reading,
  );
  return [];
}
