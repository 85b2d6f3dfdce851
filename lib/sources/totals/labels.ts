/** What a row's label says about whether the row is a total. */

/** `word`: the label is a word for "total". `phrase`: it starts or ends with one, or is like "All". */
export type Wording = "word" | "phrase";

const WORDS = [
  "(?:grand |running |sub[- ]?|sous[- ]|del)?tota(?:l|ls|le|les|li|lt|al|is|ux)",
  "total (?:general|geral|général)|totale (?:generale|complessivo)|eindtotaal|totalsumma",
  "sum|sums|suma|summa|soma|somme|somma|delsumma|(?:gesamt|zwischen|end)?summe",
  "gesamt|gesamtergebnis|insgesamt|zusammen|i ?alt|yhteensä|välisumma|samtals|kokku|kopā|iš viso",
  "razem|ogółem|łącznie|celkem|součet|spolu|skupaj|ukupno|összesen|(?:genel |ara )?toplam",
  "итого|итог|всего|общий итог|разом|всього|усього|общо|укупно|σύνολο",
  "jumlah|kabuuan|jumla|tổng|tổng cộng|รวม|รวมทั้งหมด|कुल|योग|মোট",
  'المجموع|الإجمالي|مجموع|جمع|جمع کل|סה["״]כ|סך הכל',
  "[合总總総小共][计計]|計|[합총소]계",
].join("|");
const LOOSE_WORDS =
  "all|overall|combined|ytd|alle|ergebnis|tous|toutes|ensemble|todos|todas|tutti|" +
  "(?:gesamt|totaa?l)\\p{L}+";
const MARKS = String.raw`[\s*_=:：.\-–—]*`;

const WORD = new RegExp(String.raw`^${MARKS}(?:${WORDS})\s*(?:\(.*\))?${MARKS}$`, "u");
const PHRASE = new RegExp(
  String.raw`^${MARKS}(?:${WORDS}|${LOOSE_WORDS})(?![\p{L}\d'’-])` +
    String
      .raw`|(?:(?<!\p{L})(?:${WORDS}|ergebnis)|[合总總総小][计計]|集計|汇总)\s*(?:\(.*\))?${MARKS}$`,
  "u",
);

/** Takes a label in lower case. */
export function wordingOf(label: string): Wording | undefined {
  if (/[^\d\s:./-]/.test(label) && PHRASE.test(label)) return WORD.test(label) ? "word" : "phrase";
}

const PERIOD =
  /\b(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|^\p{Ll}$|\d+/gu;

/** Whether two labels count through one series, as ids, dates, months and letters do. */
export function areInSeries(a: string, b: string): boolean {
  return a !== b && a.replace(PERIOD, "0") === b.replace(PERIOD, "0");
}
