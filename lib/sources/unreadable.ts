/** The files that hold data in a format that no source can have. */

import { basename } from "node:path";
import { Failure } from "../core/diagnostic.ts";
import { hasSourceExtension } from "./formats.ts";

const CURES: [RegExp, string][] = [
  [/\.(xls|xlsb|ods|fods|numbers)$/i, "Save it as .xlsx or CSV"],
  [/\.geojson$/i, "Write it as JSON Lines, one object a line, in a .jsonl file"],
  [/\.(gz|tgz|bz2|xz|zst|zip|7z|rar|tar)$/i, "Unpack it"],
  [
    /\.(xml|avro|orc|arrow|feather|dbf|mdb|accdb|sav|dta|sas7bdat|rds|rdata|pkl|h5)$/i,
    "Export it as CSV or Parquet",
  ],
];
const MAY_BE_DELIMITED = /\.(txt|tab|psv|dat)$/i;
const PROSE = /^(readme|licen[cs]e|notice|copying|changelog)\b/i;

/** Throws a `Failure` for such a file. Of one that the config names, any text is delimited text. */
export function requireReadable(file: string, { isNamed }: { isNamed: boolean }): void {
  if (hasSourceExtension(file)) return;
  const isUnsure = !isNamed && MAY_BE_DELIMITED.test(file) && !PROSE.test(basename(file));
  const cure = isUnsure
    ? "If it is delimited text, rename it to .csv or point sources.NAME.path to it"
    : CURES.find(([ending]) => ending.test(file))?.[1];
  if (cure === undefined) return;
  const otherwise =
    " If it is no source, move it out of the data folder or start its name with a dot.";
  throw new Failure({
    code: "unsupported-format",
    message: `${file} is not in a format that tieout reads`,
    place: { file, line: 1 },
    hint: `${cure}.${isNamed ? "" : otherwise}`,
  });
}
