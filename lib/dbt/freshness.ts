/** What `dbt source freshness` checks, as a test like any other. */

import { isRecord } from "../core/declared.ts";
import { type Reading, unsupported } from "./reading.ts";
import type { DbtSource } from "./sources.ts";
import type { TestOf } from "./testing.ts";

export function freshnessTests({ name, entry, settings }: DbtSource, reading: Reading): TestOf[] {
  const { filter, ...written } = isRecord(settings.freshness) ? settings.freshness : {};
  // A table opts out of one of its group's limits with a null.
  const limits = Object.entries(written)
    .filter(([, limit]) => limit !== null && !(isRecord(limit) && limit.count === null));
  if (limits.length === 0) return [];
  const column = COLUMN.exec(String(settings.loaded_at_field ?? ""))?.slice(1).find(Boolean);
  if (column === undefined) {
    unsupported({
      feature: "freshness",
      what: "freshness without a column to read it from",
      place: entry.placeOf(),
      instead: "Name a date or timestamp column as loaded_at_field.",
    }, reading);
    return [];
  }
  const options = { ...Object.fromEntries(limits), ...filter ? { where: filter } : {} };
  const label = `${column}.freshness`;
  return [{ table: name, origin: entry, label, kind: "freshness", column, options }];
}

/** A column's name, which may be cast to a timestamp. */
const COLUMN = /^\s*(?:"?(\w+)"?(?:::timestamp)?|cast\(\s*"?(\w+)"?\s+as\s+timestamp\s*\))\s*$/i;
