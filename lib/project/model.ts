/** A model file, rendered, with the tables that it reads. */

import { Failure, placeAt } from "../core/diagnostic.ts";
import { ctesOf, tablesRead } from "../sql/reads.ts";
import { statementsOf } from "../sql/statements.ts";
import { codeOf, syntaxOf } from "../sql/tokens.ts";
import type { TemplateFunction } from "../template/jinja.ts";
import type { TextFile } from "./files.ts";
import type { Node } from "./graph.ts";
import { configure, DEFAULT_CONFIG, type ModelConfig } from "./model_config.ts";
import { renderSql, type TemplateScope } from "./render.ts";

export interface Model extends Node {
  kind: "model";
  /** As written. */
  template: string;
  /** As rendered for a build from scratch. */
  sql: string;
  /** Of an incremental model: as rendered when it has rows already, which it reads by its name. */
  incrementSql?: string;
  config: ModelConfig;
}

export interface ModelOptions {
  /** These stand wherever the model's own `config()` is silent. */
  defaults?: Partial<ModelConfig>;
  /** Turns what is passed to `config()` into tieout's settings. */
  translateConfig?(settings: unknown): unknown;
  /** What its Jinja may call, beside what any model's may. */
  functions?: Record<string, TemplateFunction>;
}

/** Throws a `Failure`. */
export function compileModel(
  model: TextFile & ModelOptions & { name: string },
  scope: TemplateScope,
): Model {
  const { name, file, text, defaults, translateConfig, functions } = model;
  let config = configure(DEFAULT_CONFIG, defaults);
  const render = (isIncremental: boolean) =>
    renderSql(text, {
      ...scope,
      self: name,
      place: { file, line: 1 },
      functions: {
        ...functions,
        is_incremental: () => isIncremental,
        config(settings) {
          if (!isIncremental) config = configure(config, translateConfig?.(settings) ?? settings);
          return "";
        },
      },
    });
  const whole = render(false);
  // As in dbt, such a model is built from scratch every time.
  if (config.materialized === "incremental" && config.full_refresh) {
    config = { ...config, materialized: "table" };
  }
  const increment = config.materialized === "incremental" ? render(true) : undefined;

  const own = name.toLowerCase();
  // In SQLite a CTE may read itself without the word RECURSIVE, and that is no cycle of models.
  const reads = [
    ...namesRead(whole.sql).filter((table) => table !== own || !ctesOf(whole.sql).has(own)),
    ...whole.refs,
    ...increment ? [...namesRead(increment.sql), ...increment.refs].filter((t) => t !== own) : [],
  ];
  if (increment && reads.includes(own)) throw readsItself({ name, file, text });
  const dependsOn = [...new Set(reads)].flatMap((read) => scope.tables.get(read) ?? []);
  const rendered = { sql: whole.sql, incrementSql: increment?.sql };
  return { kind: "model", name, file, template: text, ...rendered, config, dependsOn };
}

export function isIncrementalModel(
  table?: { kind: string; config?: ModelConfig },
): table is Model & { config: { materialized: "incremental" } } {
  return table?.config?.materialized === "incremental";
}

/** The model's one SELECT. Throws a `Failure` if the file holds anything else. */
export function selectOf({ name, file, sql }: Model): string {
  const [statement = "", ...others] = statementsOf(sql);
  const [first] = codeOf(statement);
  const writes = WRITING_WORDS.has(syntaxOf(first));
  if (first && !writes && others.length === 0) return statement;
  let found = `${others.length + 1} statements`;
  if (!first) found = "no SQL";
  else if (writes) found = first.text.toUpperCase();
  throw new Failure({
    code: "not-one-select",
    message: `Cannot build "${name}": a model is one SELECT, but this file has ${found}`,
    place: { file, line: 1 },
    hint: "Select the rows that the table should hold. A WITH clause can name the steps.",
  });
}

const WRITING_WORDS = new Set(
  "alter analyze attach begin call commit copy create delete detach drop explain grant insert merge pragma reindex replace rollback set truncate update vacuum"
    .split(" "),
);

function namesRead(sql: string): string[] {
  return tablesRead(sql).map(({ name }) => name);
}

function readsItself({ name, file, text }: Record<"name" | "file" | "text", string>): Failure {
  return new Failure({
    code: "model-cycle",
    message: `"${name}" reads itself even on its first build, when it does not exist`,
    place: placeAt(text, { file, offset: Math.max(0, text.search(/\{\{-?\s*this\b/)) }),
    hint: "Read {{ this }} only between {% if is_incremental() %} and {% endif %}.",
  });
}
