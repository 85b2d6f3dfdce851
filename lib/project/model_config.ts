/** What a model's `config()` can say. */

import { suggest } from "../core/names.ts";
import { NameFailure } from "./render.ts";

export const MATERIALIZATIONS = ["table", "view", "ephemeral", "incremental"] as const;

export interface ModelConfig {
  materialized: typeof MATERIALIZATIONS[number];
  /** The columns by which a row of an increment replaces an earlier one. */
  unique_key?: string[];
  /** If set, it decides in place of `--full-refresh` whether an incremental model starts again. */
  full_refresh?: boolean;
  tags: string[];
  enabled: boolean;
}

export const DEFAULT_CONFIG: ModelConfig = { materialized: "table", tags: [], enabled: true };

const KEYS = ["materialized", "unique_key", "full_refresh", "tags", "enabled"];

/**
 * Lays settings, as a user wrote them, over `config`. Tags add up, as they do in dbt. Throws a
 * `NameFailure` that names the setting at fault.
 */
export function configure(config: ModelConfig, settings: unknown): ModelConfig {
  if (typeof settings !== "object" && settings !== undefined) {
    throw invalid(String(settings), {
      message: "config() takes named settings",
      hint: "Write it like config(materialized='view').",
    });
  }
  const entries = settings instanceof Map ? [...settings] : Object.entries(settings ?? {});
  return entries.reduce<ModelConfig>(
    (config, [key, value]) => ({ ...config, ...settingOf(config, { key: String(key), value }) }),
    config,
  );
}

function settingOf(
  config: ModelConfig,
  { key, value }: { key: string; value: unknown },
): Partial<ModelConfig> {
  const wrong = (hint: string) =>
    invalid(key, { message: `${key} cannot be ${JSON.stringify(value ?? null)}`, hint });
  const names = [value].flat();
  switch (key) {
    case "materialized": {
      const materialized = MATERIALIZATIONS.find((known) => known === value);
      if (materialized) return { materialized };
      throw wrong(suggest(String(value), MATERIALIZATIONS));
    }
    case "unique_key":
      if (value === null || value === undefined) return { unique_key: undefined };
      if (names.length > 0 && names.every(isName)) return { unique_key: names };
      throw wrong("Name a column, or several in a list: ['day', 'shop_id'].");
    case "full_refresh":
      if (value === null || value === undefined) return { full_refresh: undefined };
      if (typeof value === "boolean") return { full_refresh: value };
      throw wrong("Write true or false, with no quotes.");
    case "tags":
      if (names.every(isName)) return { tags: [...new Set([...config.tags, ...names])] };
      throw wrong("Give a word in quotes, or a list of them.");
    case "enabled":
      if (typeof value === "boolean") return { enabled: value };
      throw wrong("Write true or false, with no quotes.");
  }
  throw new NameFailure(key, {
    code: "unknown-model-config",
    message: `config() has no setting "${key}"`,
    hint: suggest(key, KEYS),
  });
}

function isName(value: unknown): value is string {
  return typeof value === "string" && value.trim() !== "";
}

function invalid(written: string, problem: { message: string; hint: string }): NameFailure {
  return new NameFailure(written, { code: "invalid-model-config", ...problem });
}
