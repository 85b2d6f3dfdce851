/** What every part of the translation works with. */

import { type Declared, isRecord } from "../core/declared.ts";
import { type Diagnostic, Failure, type Place } from "../core/diagnostic.ts";
import { suggest } from "../core/names.ts";
import type { ProjectFiles } from "../project/files.ts";
import { entriesOf } from "./yaml_file.ts";

export interface Reading {
  files: ProjectFiles;
  problems: Diagnostic[];
  /** The unsupported features that the config's `dbt.ignore` agrees to go without. */
  ignored: readonly string[];
  /** Renders the Jinja in one value of a YAML file. Throws a `Failure`. */
  render(text: string, place: Place): unknown;
}

interface Unsupported {
  /** Its name in `dbt.ignore`. */
  feature: string;
  /** How a sentence names it. */
  what: string;
  place: Place;
  instead?: string;
}

/** Makes a problem of something that dbt would do and tieout would not. */
export function unsupported(
  { feature, what, place, instead }: Unsupported,
  { problems, ignored }: Reading,
): void {
  if (ignored.includes(feature)) return;
  const optOut = `To run without it, add "${feature}" to dbt.ignore in tieout.config.ts.`;
  problems.push({
    code: "dbt-unsupported",
    message: `tieout does not support ${what}`,
    place,
    hint: instead ? `${instead} ${optOut}` : optOut,
  });
}

/** A misspelt `data_test:` would otherwise be tests that never run. */
export function refuseOtherKeys(
  declared: Declared,
  { known, reading }: { known: readonly string[]; reading: Reading },
): void {
  if (!isRecord(declared.value)) {
    reading.problems.push(invalid(declared, "Expected keys with values here", "Write key: value."));
  }
  for (const [key, part] of entriesOf(declared)) {
    if (known.includes(key) || part.value === null) continue;
    const place = part.placeOf();
    unsupported(
      { feature: key, what: `"${key}" here`, place, instead: suggest(key, known) },
      reading,
    );
  }
}

export function invalid(declared: Declared, message: string, hint: string): Diagnostic {
  return { code: "invalid-dbt", message, place: declared.placeOf(), hint };
}

/** Runs `work`, and makes a problem of a `Failure` that it throws. */
export function attempt<T>({ problems }: Reading, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    problems.push(error.problem);
  }
}

export function words(text: string): string[] {
  return text.trim().split(/\s+/);
}
