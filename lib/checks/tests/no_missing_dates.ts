import { Failure } from "../../core/diagnostic.ts";
import { sameName } from "../../core/names.ts";
import { counted, listed } from "../../core/wording.ts";
import { inUtc } from "../comparison.ts";
import { measure } from "../definition.ts";
import { knownNotes } from "../known.ts";
import { bound, type KnownKey } from "../options.ts";
import { daySql, firstDayOf, momentIn, period, periodNumber, writtenMoment } from "../periods.ts";
import { SAMPLE_ROWS } from "../sample.ts";
import { refuseShares } from "../threshold.ts";

/** Its failures are the periods with no row, from the first to the last unless those are given. */
export const noMissingDates = measure({
  on: "column",
  excusesKnown: true,
  args: { period: period.default("day"), from: bound.optional(), to: bound.optional() },
  refuse: (args) => refuseShares(args, "missing periods"),
  async find(scope, { period, from, to, known = [], allow_null }) {
    const { column, dialect } = scope;
    const day = daySql(column, dialect);
    const sql = `select ${day} as found, count(*) as n from ${scope.from} group by ${day}`;
    const { rows } = await scope.read(sql);
    const nulls = Number(rows.find(([day]) => day === null)?.[1] ?? 0);
    const present = new Set(
      rows.filter(([day]) => day !== null)
        .map(([day]) => periodNumber(momentIn(day, column), period)),
    );
    const [strays, skipped] = allow_null === false ? [nulls, 0] : [0, nulls];

    const numberOf = (date: KnownKey[string] | undefined, key: string) =>
      periodNumber(writtenMoment(inUtc(String(date)), key), period);
    const start = from === undefined ? undefined : numberOf(from, "from");
    const end = to === undefined ? undefined : numberOf(to, "to");
    if (start !== undefined && end !== undefined && start > end) {
      throw invalid(`"from" ${from} is after "to" ${to}`, "Swap them.");
    }
    // A lone bound that lies past all the rows is itself missing, and does not make an empty span.
    const first = start ?? present.values().reduce((a, b) => Math.min(a, b), end ?? Infinity);
    const last = end ?? present.values().reduce((a, b) => Math.max(a, b), first);
    const isMissing = (number: number) => number >= first && number <= last && !present.has(number);

    const knownNumber = (key: KnownKey) => numberOf(dateOf(key, column.name), "known");
    const excused = new Set(known.map(knownNumber).filter(isMissing));
    const stale = known.filter((key) => !excused.has(knownNumber(key)));
    const notes = knownNotes({ excused: excused.size, stale, isSecret: column.sensitive });

    let missing = 0;
    const earliest: string[] = [];
    for (let number = first; number <= last && number < Infinity; number++) {
      if (!isMissing(number) || excused.has(number)) continue;
      if (missing++ < SAMPLE_ROWS) earliest.push(firstDayOf(number, period));
    }
    const which = column.sensitive ? "" : `: ${listed(earliest, { total: missing })}`;
    const faults = [
      ...missing > 0 ? [`misses ${counted(missing, period)}${which}`] : [],
      ...strays > 0 ? [`is NULL in ${counted(strays, "row")}`] : [],
    ];
    const describe = () => `${column.name} ${faults.join(", and ")}`;
    return { failures: missing + strays, describe, skipped, notes };
  },
});

function dateOf(key: KnownKey, column: string) {
  const [only, ...others] = Object.entries(key);
  if (only && others.length === 0 && sameName(only[0], column)) return only[1];
  throw invalid(`"known" must name ${column} alone`, `Write { ${column}: ["2026-12-25"] }.`);
}

function invalid(message: string, hint: string): Failure {
  return new Failure({ code: "invalid-check", message, hint });
}
