/** Finds the numerals in plain text that state no quantity. */

import { COUNTS_NOTHING, DATE_PATTERN, TIME_PATTERN, YEAR } from "./dates.ts";
import { type Run, type Span, spanOf } from "../documents/document.ts";

interface NotQuantity extends Span {
  reason: string;
}

/** Letters that make an amount of the digits joined to them: `USD500`, `x3`. */
const AMOUNT_PREFIX = `(?:${Intl.supportedValuesOf("currency").join("|")}|RMB|RM|Rs|kr|x)`;

/** A space has gone missing in "up12". */
const SHORT_WORD = "(?:about|and|approx|at|by|down|fell|from|is|of|over|rose|than|to|up|was|were)";

const IDENTIFIER = [
  String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`,
  String.raw`v\d+(?:\.\d+)+`,
  String.raw`(?!(?:${AMOUNT_PREFIX}|${SHORT_WORD})-?\d)(?:[A-Z]{2,}-\d\w*|[A-Za-z_]+\d\w*)`,
  String.raw`[2-6]G|[23]D|(?:[kcm]?m|ft|[Rrχη])[²³]|[A-Z][A-Za-z]?[₀-₉]+`,
].join("|");

const PART = "Appendix|Article|Chapter|Chart|Equation|Exhibit|Figure|Footnote|Form|Item|Note|" +
  "Page|Paragraph|Part|Rule|Schedule|Section|Slide|Step|Table|Topic|Version";
const STANDARD = "ASC|ASU|IAS|IEC|IEEE|IFRS|ISO|RFC|SAB|SFAS";
const LABEL = String.raw`\d{1,4}(?:[A-Za-z]\d?)?(?:[-–.]\d{1,4}|-[A-Z])*(?:\([a-z\d]\))*`;

/** A part of a document, or a standard. "Note 3 shops closed" counts shops. */
const REFERENCE = [
  String.raw`(?:${STANDARD})\s(?:Topic\s|No\.\s)?${LABEL}`,
  String.raw`(?:(?:${PART}|${PART.toUpperCase()})|Fig\.|No\.|` +
  String.raw`(?<=\b(?:[Ss]ee|in|on|within)\s)(?:${PART.toLowerCase()}))\s${LABEL}` +
  String.raw`(?:${COUNTS_NOTHING}|(?=\s(?:lists|gives|describes|of\s(?:this|our))\b))`,
].join("|");

const PATTERNS = {
  address: String.raw`(?:https?://|www\.)[^\s<>\uFFFC]+|[\w.+-]{1,64}@[A-Za-z][\w-]*(?:\.[\w-]+)+`,
  date: DATE_PATTERN,
  time: TIME_PATTERN,
  reference: REFERENCE,
  identifier: IDENTIFIER,
  ordinal: String.raw`\d+(?:,\d{3})*(?:st|nd|rd|th)`,
};

const ANY_PATTERN = new RegExp(
  String.raw`(?<![\p{L}\p{N}_])(?:${
    Object.entries(PATTERNS).map(([name, pattern]) => `(?<${name}>${pattern})`).join("|")
  })(?![\p{L}\p{N}])`,
  "gu",
);

/** What looks like no quantity, in order. Two may overlap, and one may be part of a longer numeral. */
export function findNotQuantities(run: Run): NotQuantity[] {
  const because = (reason: string) => (span: Span) => ({ ...span, reason });
  const matched = Object.keys(PATTERNS);
  const found = Array.from(run.text.matchAll(ANY_PATTERN))
    .flatMap((match) =>
      matched.filter((name) => match.groups?.[name]).map((name) => because(name)(spanOf(match)))
    )
    .map((one) => one.reason === "date" ? { ...one, ...withoutCount(run.text, one) } : one)
    .filter(({ start, end }) => /\p{N}/u.test(run.text.slice(start, end)));
  return [
    ...found,
    ...findYears(run, found.filter(({ reason }) => reason === "date")).map(because("date")),
    ...listMarkers(run).map(because("list marker")),
    ...Array.from(run.text.matchAll(/\[\^\d{1,3}\]/g), spanOf).map(because("footnote mark")),
  ].sort((a, b) => a.start - b.start);
}

/** Numbering that is typed as text: "2. Method" in a heading, "(1) this, and (2) that". */
function listMarkers({ text, kind }: Run): Span[] {
  const opening = kind === "heading"
    ? /^\d\d?(?:\.\d\d?)*(?=[.)]\s)/g
    : /(?<=^\()\d\d?(?=\)\s\p{Lu})/gu;
  const inline = Array.from(
    text.matchAll(/(?<=(?:^|[:;,.]\s|\b(?:and|or)\s)\()\d\d?(?=\)\s\p{L})/gu),
  );
  const countsUp = inline.length > 1 && inline.every(([n], index) => Number(n) === index + 1);
  return Array.from(countsUp ? inline : text.matchAll(opening), spanOf);
}

// Tells a year from a count of the same size, by the words around it. A count taken for a year
// would go unchecked, so a number in doubt is no year: "from 1950 to 2010", "rose by 2030".

const CANDIDATE = new RegExp(
  String.raw`(?<![\p{L}\p{N}])(?<year>${YEAR})` +
    String.raw`(?:(?<decade>(?<=0)s)|[-–/](?<last>${YEAR}|\d\d))?(?![\p{L}\p{N}])`,
  "gu",
);

/** How much is read on either side, in characters. It keeps the reading linear. */
const REACH = 60;

const ending = (pattern: string) => new RegExp(String.raw`\b(?:${pattern})$`, "i");

/** What follows these is a year, whatever comes next: "fiscal 2019 revenue". */
const NAMES_YEAR = ending(
  String
    .raw`(?:FY|CY|Act\sof|fiscal|(?:fiscal|financial|calendar|tax)\syears?)\s|(?:mid|pre|post)-`,
);

const TAKES_AMOUNT = "account(?:s|ed|ing)?|result(?:s|ed|ing)?|br(?:ings?|ought)|t(?:akes?|ook)|" +
  "s(?:ells?|old)|b(?:uys?|ought)|pa(?:ys?|id)|ask(?:s|ed)?|responsible|room|enough|capacity|" +
  String.raw`space|one|\b1`;
const PART_OF_YEAR = String.raw`as|beginning|start|middle|end|close|course|months?|weeks?|days?|` +
  String.raw`(?:first|second|third|fourth|last|final|each)\s(?:half|quarter)|quarters|Q[1-4]`;
const SEASON = "spring|summer|autumn|winter";

/** What follows these is a year, unless it counts something: "in 2000 trips". */
const SUGGESTS_YEAR = ending(
  String.raw`(?:(?<!\b(?:${TAKES_AMOUNT})\s)(?:in|for)(?:\s(?:both|either|early|late))?|since|` +
    String.raw`during|throughout|until|before|after|the\syears?|year[-\s]end|${SEASON}|` +
    String.raw`(?:${PART_OF_YEAR}|${SEASON})\sof)\s`,
);

const UNCOUNTED = new RegExp(`^${COUNTS_NOTHING}`, "u");

/** In "In 2026 orders rose", the noun is the subject of the sentence. */
const OPENS_SENTENCE = /\b(?:In|Since|During)\s$/;
const SUBJECT_AND_VERB =
  /^(?:\s\p{L}+){1,2}\s(?:rose|fell|grew|was|were|had|has|have|increased|decreased|declined)\b/u;

const JOINS_YEARS =
  /^(?:\s?,\s|,?\s(?:and|or|&|through|versus|vs\.?|(?:as\s)?compared\s(?:to|with))\s)$/;

/** In "1,900 in 2019 and 2020 in 2021", the 2020 has a date of its own. */
const IS_DATED = /^\s(?:in|for|during)\s(?:\p{Lu}|\d|fiscal)/u;

const OPENS_WITH_DATE = /\b(?:In|On|By|During)\s$/;
const LAST_YEAR = new RegExp(String.raw`\s${YEAR}$`);
const PLURAL = /^\s(?:\p{Ll}+[^\Ws]s|people)\b/u;

/** A date, less a last number that may count something: "In August 1950 buyers came". */
function withoutCount(text: string, { start, end }: Span): Span {
  const after = text.slice(end, end + REACH);
  const year = LAST_YEAR.exec(text.slice(start, end));
  const counts = year && OPENS_WITH_DATE.test(text.slice(Math.max(0, start - REACH), start)) &&
    PLURAL.test(after) && !UNCOUNTED.test(after) && !SUBJECT_AND_VERB.test(after);
  return { start, end: counts ? start + year.index : end };
}

/** The years, decades and spans of years in a run that are used as dates. */
function findYears(run: Run, dates: readonly Span[]): Span[] {
  const { text } = run;
  const dateEnds = new Set(dates.map(({ end }) => end));
  const years: Span[] = [];
  let previous: { year: number; end: number } | undefined;

  for (const { 0: written, index: start, groups = {} } of text.matchAll(CANDIDATE)) {
    const end = start + written.length;
    const year = Number(groups.year);
    const before = text.slice(Math.max(0, start - REACH), start);
    const after = text.slice(end, end + REACH);
    const last = Number(groups.last?.padStart(4, written.slice(0, 2)) ?? year);
    if (last < year) continue;

    const continuesList = previous !== undefined && Math.abs(year - previous.year) <= 2 &&
      JOINS_YEARS.test(text.slice(previous.end, start)) && !IS_DATED.test(after);
    const isSuggested = continuesList || last === year + 1 || SUGGESTS_YEAR.test(before);
    const isYear = groups.decade !== undefined || NAMES_YEAR.test(before) ||
      (written === text && isLabel(run)) || /^['’]s\b/.test(after) ||
      (before.endsWith("(") && after.startsWith(":")) ||
      (isSuggested && UNCOUNTED.test(after)) ||
      (OPENS_SENTENCE.test(before) && SUBJECT_AND_VERB.test(after));

    if (isYear && !dateEnds.has(end)) years.push({ start, end });
    previous = isYear || dateEnds.has(end) ? { year: last, end } : undefined;
  }
  return years;
}

/** Whether its place makes a run a label: in a table's header, or in a column headed "Year". */
function isLabel({ kind, cell }: Run): boolean {
  if (!cell) return kind === "label";
  const header = cell.table[0]?.[cell.column]?.text ?? "";
  return cell.row === 0 || /^(?:(?:fiscal|financial|calendar) )?year$/i.test(header);
}
