/** The Jinja that a value in dbt's YAML may hold. */

import { type Declared, isRecord, partOf } from "../core/declared.ts";
import { Failure, type Place } from "../core/diagnostic.ts";
import { renderJinja } from "../template/jinja.ts";
import { unknownVariable } from "../project/render.ts";
import type { Variables } from "../project/variables.ts";
import type { Reading } from "./reading.ts";
import { entriesOf } from "./yaml_file.ts";

/** The value with all its Jinja rendered. Throws a `Failure`. */
export function rendered(declared: Declared, reading: Pick<Reading, "render">): unknown {
  const { value } = declared;
  if (Array.isArray(value)) return value.map((_, i) => rendered(partOf(declared, i), reading));
  if (isRecord(value)) {
    return Object.fromEntries(
      entriesOf(declared).map(([key, part]) => [key, rendered(part, reading)]),
    );
  }
  if (typeof value !== "string" || !/\{[{%]/.test(value)) return value;
  const found = reading.render(value, declared.placeOf());
  return typeof found === "string" && /^(true|false)$/i.test(found) ? /true/i.test(found) : found;
}

/**
 * With `var()`, `env_var()` and `target`. Text that is one `{{ }}` gives that expression's value,
 * which may be a list. Throws a `Failure`.
 */
export function renderValue(
  text: string,
  { vars, target = {}, onVariable, place }: {
    vars: Variables;
    target?: object;
    onVariable?(name: string): void;
    place: Place;
  },
): unknown {
  const [, expression] = /^\s*\{\{((?:(?!\}\}).)*)\}\}\s*$/s.exec(text) ?? [];
  let kept: unknown;
  const functions = {
    keep(value: unknown) {
      kept = plain(value);
      return "";
    },
    var(name: unknown, ...fallback: unknown[]) {
      onVariable?.(String(name));
      if (Object.hasOwn(vars, String(name))) return vars[String(name)];
      if (fallback.length > 0) return fallback[0];
      throw unknownVariable(String(name), vars);
    },
    env_var(name: unknown, ...fallback: unknown[]) {
      const value = Deno.env.get(String(name));
      if (value !== undefined || fallback.length > 0) return value ?? fallback[0];
      throw new Failure({
        code: "missing-env-var",
        message: `The environment variable ${name} is not set`,
        hint: "Set it, or give env_var() a default.",
      });
    },
  };
  try {
    const body = expression === undefined ? text : `{{ keep(${expression}) }}`;
    const template = `{% set target = ${JSON.stringify(target)} %}${body}`;
    const result = renderJinja(template, { file: place.file, functions });
    return expression === undefined ? result : kept;
  } catch (error) {
    throw error instanceof Failure ? new Failure({ ...error.problem, place }) : error;
  }
}

/** Jinja's mappings arrive as `Map`s. */
export function plain(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (!(value instanceof Map)) return value;
  return Object.fromEntries([...value].map(([key, part]) => [key, plain(part)]));
}
