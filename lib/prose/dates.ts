/** Dates as people write them in English. */

export const MONTHS = [
  "January",
  "February",
  "March",
  "April",
  "May",
  "June",
  "July",
  "August",
  "September",
  "October",
  "November",
  "December",
];

const SHORT_MONTH = "(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)";
const MONTH = `(?:${MONTHS.join("|")}|${SHORT_MONTH})`;
const BEFORE_DAY = String.raw`(?:${MONTH}|${SHORT_MONTH}\.)\s`;
const DAY = String.raw`(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?`;
const DAYS = `${DAY}(?:[-–]${DAY})?`;
export const YEAR = String.raw`(?:19|20)\d\d`;
const CLOCK = String.raw`(?:[01]?\d|2[0-4]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?`;
const ISO_MONTH = `${YEAR}-(?:0[1-9]|1[0-2])`;
const FIRST_DAY = String.raw`${DAY}(?:\s?[-–]\s?|\sto\s)|(?<=[Bb]etween\s)${DAY}\sand\s`;

/** No noun follows. In "by May 25 buyers had left", 25 counts something. */
export const COUNTS_NOTHING = String.raw`(?![\s-]+(?!(?:${
  "a|after|against|alone|an|and|as|at|based|because|before|but|by|compared|despite|due|for|from|has|he|" +
  "I|in|includes|is|it|its|mainly|on|onwards?|or|our|primarily|respectively|she|shows|so|than|" +
  "the|their|there|they|this|through|to|until|versus|vs|was|we|when|whereas|while|will|with"
})\b)\p{L})`;

/** A date that names more than its year. */
export const DATE_PATTERN = [
  String.raw`${ISO_MONTH}(?:-(?:3[01]|[12]\d|0[1-9])(?:[T ]${CLOCK}(?:Z|[-+]\d\d:\d\d)?)?)?`,
  String.raw`\d\d?/\d\d?/${YEAR}|\d\d?\.\d\d?\.${YEAR}|\d\d?-\d\d?-${YEAR}|${YEAR}/\d\d?/\d\d?`,
  String.raw`[0-3]?\d/[0-3]\d/\d\d(?!/)|[0-3]?\d\.[0-3]?\d\.\d\d(?!\.\d)|0[1-9][./]${YEAR}`,
  String.raw`${DAY}-${MONTH}-(?:${YEAR}|\d\d)|${MONTH}-${YEAR}|${YEAR}-?(?:Q[1-4]|H[12]|W[0-5]\d)`,
  String
    .raw`(?:${FIRST_DAY})?${DAY}\s(?:of\s)?${MONTH}(?:\s${YEAR}|[,.]\s${YEAR}${COUNTS_NOTHING})?`,
  String.raw`${BEFORE_DAY}${DAYS}(?:\s?,\s?${YEAR}|\s${YEAR}|(?<=st|nd|rd|th))`,
  String.raw`(?<!\b[Ii]n\s)${BEFORE_DAY}${DAYS}${COUNTS_NOTHING}`,
  String.raw`(?<=\b(?:[Oo]n|[Aa]s\sof|[Ee]nd(?:ed|ing))\s)${BEFORE_DAY}${DAYS}`,
  String.raw`(?:${MONTH}|Q[1-4]|H[12])\s${YEAR}`,
  String.raw`(?:${MONTH}|${SHORT_MONTH}\.|Q[1-4]|H[12])\s?['’]\d\d(?![%'’]|[.,]\d)`,
  String.raw`(?:${SHORT_MONTH}\.|${MONTH}(?:\sof|,))\s${YEAR}${COUNTS_NOTHING}`,
].join("|");

const HOUR = String.raw`(?:1[0-2]|0?[1-9])(?:[:.][0-5]\d)?`;
const FIRST_HOUR = String
  .raw`${HOUR}[-–]|(?<=[Ff]rom\s)${HOUR}\sto\s|(?<=[Bb]etween\s)${HOUR}\sand\s|(?<=\b(?:from|between|around)\s|\()${HOUR}\s[-–]\s`;

export const TIME_PATTERN = String
  .raw`(?:${FIRST_HOUR})?${HOUR}\s?(?:[ap]m|[AP]M|[ap]\.m\.|o['’]clock)|${CLOCK}`;

const WRITTEN = [
  String.raw`(?<day>${DAY}) (?:of )?(?<month>${MONTH})(?:,? (?<year>\d{4}))?`,
  String.raw`(?<month>${MONTH})(?: (?<day>${DAY}))?(?:,? (?<year>\d{4}))?`,
  String.raw`(?<year>\d{4})(?:-(?<month>\d\d)(?:-(?<day>\d\d))?)?`,
].map((pattern) => new RegExp(`^${pattern}$`));

const ISO = /^(\d{4})-(\d\d)(?:-(\d\d)(?:[T ]\d\d:.*)?)?$/;

/** Whether `text` is a date, and every part that it gives is that of the ISO month, date or time. */
export function namesDate(text: string, iso: string): boolean {
  const [, year, month, day] = ISO.exec(iso) ?? [];
  const written = WRITTEN.map((form) => form.exec(text)?.groups).find(Boolean);
  if (!written || year === undefined) return false;
  return (written.year === undefined || written.year === year) &&
    (written.month === undefined || monthNumber(written.month) === Number(month)) &&
    (written.day === undefined || parseInt(written.day) === Number(day));
}

function monthNumber(written: string): number {
  return Number(written) || MONTHS.findIndex((name) => name.startsWith(written)) + 1;
}
