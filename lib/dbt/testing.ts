/** What the translations of dbt's kinds of test have in common. */

import type { Declared, DeclaredChecks } from "../core/declared.ts";
import { Failure } from "../core/diagnostic.ts";
import { suggest } from "../core/names.ts";
import type { TemplateScope } from "../project/render.ts";
import type { Settings } from "./configs.ts";
import type { Layout } from "./layout.ts";
import { invalid } from "./reading.ts";
import { translated } from "./yaml_file.ts";

export interface Testing {
  layout: Layout;
  scope: TemplateScope;
  /** NULLs and empty tables fail, as they do in a checks file. */
  strict?: boolean;
  /** In lower case. As in dbt, a test that reads one of these is disabled with it. */
  disabled: ReadonlySet<string>;
}

/** One of dbt's tests, as a query or as one of tieout's tests. */
export type TestOf =
  & {
    table: string;
    origin: Declared;
    /** Its user's name for it. */
    name?: string;
    /** What its id ends in otherwise. */
    label: string;
    /** Absent if dbt has no node for it. */
    uniqueId?: string;
  }
  & (
    | { sql: Record<string, unknown> }
    | { kind: string; column?: string; options: Record<string, unknown> }
  );

/** As checks files would declare them. dbt tells two tests of one label apart by their arguments. */
export function declareTests(tests: readonly TestOf[], rules: "dbt" | "strict"): DeclaredChecks[] {
  const seen = new Map<string, number>();
  return tests.map((test) => {
    const id = `${test.table}.${test.name ?? test.label}`.toLowerCase();
    const count = (seen.get(id) ?? 0) + 1;
    seen.set(id, count);
    const label = test.name ?? test.label;
    const name = count === 1 ? label : `${label}_${count}`;
    const head = { model: test.table, rules };
    const declare = (body: object) => ({
      ...translated({ ...head, ...body }, test.origin),
      uniqueId: test.uniqueId,
    });
    if ("sql" in test) return declare({ tests: [{ ...test.sql, name }] });
    const list = [{ [test.kind]: { ...test.options, name } }];
    const body = test.column === undefined ? { tests: list } : { columns: { [test.column]: list } };
    return declare(body);
  });
}

/** A test's settings as tieout's options. */
export function optionsOf({ severity, where, warn_if, error_if, tags }: Settings) {
  return {
    ...severity ? { severity: String(severity).toLowerCase() } : {},
    ...where ? { where } : {},
    ...warn_if ? { warn_if } : {},
    ...error_if ? { error_if } : {},
    ...Array.isArray(tags) && tags.length > 0 ? { tags } : {},
  };
}

/** Keeps SQL that is rendered already from being rendered again. */
export function asWritten(sql: string): string {
  return /\{[{%#]/.test(sql) ? `{% raw %}${sql}{% endraw %}` : sql;
}

const CALL = /^\s*(?:\{\{)?\s*(ref|source)\s*\(([^()]*)\)\s*(?:\}\})?\s*$/;

/** The table of a value such as `ref('orders')`. Undefined for any other. Throws a `Failure`. */
export function tableNamedBy(
  declared: Declared,
  { scope, disabled }: Testing,
): { name: string; enabled: boolean } | undefined {
  const [, call, inside = ""] = typeof declared.value === "string" && CALL.exec(declared.value) ||
    [];
  if (!call) return;
  const args = [...inside.matchAll(/(["'])(.*?)\1/g)].map(([, , text]) => text);
  const label = args.join(".");
  const name = call === "ref" ? args.at(-1) ?? "" : scope.sources?.get(label.toLowerCase());
  if (name !== undefined) return { name, enabled: !disabled.has(name.toLowerCase()) };
  const hint = suggest(label, scope.sources?.keys() ?? []);
  throw new Failure(invalid(declared, `No source is named "${label}"`, hint));
}
