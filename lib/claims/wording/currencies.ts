/** Currencies by their codes, signs and English names. */

const SIGNS: Record<string, string> = {
  "$": "USD CAD AUD NZD HKD SGD TWD MXN BRL",
  "€": "EUR",
  "£": "GBP",
  "¥": "JPY CNY",
  "₹": "INR",
  "₩": "KRW",
  "₽": "RUB",
  "₪": "ILS",
  "฿": "THB",
  "₦": "NGN",
};
/** Only codes that are no English word, so that a column `all` or `top` has no currency. */
const CODES = new Set([
  ...Object.values(SIGNS).flatMap((codes) => codes.split(" ")),
  ..."CHF SEK NOK DKK PLN CZK HUF ZAR AED SAR IDR MYR".split(" "),
]);
const OTHER_NAMES: Record<string, string> = {
  ...{ dollar: "$", euro: "€", sterling: "£", yen: "JPY", yuan: "CNY", rmb: "CNY", rupee: "₹" },
  ...{ "us$": "USD", "c$": "CAD", "ca$": "CAD", "a$": "AUD", "au$": "AUD", "r$": "BRL" },
  ...{ "nz$": "NZD", "hk$": "HKD", "s$": "SGD" },
};

/** Whose dollars they are. */
const DOLLARS: Record<string, string> = {
  ...{ us: "USD", american: "USD", canadian: "CAD", australian: "AUD", singapore: "SGD" },
  ...{ "new zealand": "NZD", "hong kong": "HKD", taiwan: "TWD" },
};
const OF_COUNTRY = new RegExp(String.raw`\b(${Object.keys(DOLLARS).join("|")}) dollars?\b`, "i");

/** The codes that a sign, a code or a name may stand for. */
export function currencyIn(word: string): string[] | undefined {
  const key = word.toLowerCase().replace(/s$/, "");
  const named = Object.hasOwn(OTHER_NAMES, key) ? OTHER_NAMES[key]! : word.toUpperCase();
  if (Object.hasOwn(SIGNS, named)) return SIGNS[named]!.split(" ");
  return CODES.has(named) ? [named] : undefined;
}

/** The first currency that a text or a column's name has. */
export function currencyAmong(text: string): { written: string; codes: string[] } | undefined {
  const [words, country] = OF_COUNTRY.exec(text) ?? [];
  if (words) return { written: words, codes: [DOLLARS[country!.toLowerCase()]!] };
  for (const [written] of text.matchAll(/\p{L}{1,2}\$|\p{Sc}|\p{L}+/gu)) {
    const codes = currencyIn(written);
    if (codes) return { written, codes };
  }
}

/** The currency that the words after an amount give it: "CAD", "(Canadian dollars)", "in euros". */
export function currencyAfter(text: string): ReturnType<typeof currencyAmong> {
  const rest = text.replace(/^[\s,(]*(?:in )?/, "");
  const found = currencyAmong(rest);
  // In "$5 (€4)" and "$5 (EUR 4)", the currency is another amount's.
  const isOwn = found && rest.startsWith(found.written) &&
    !/^\s?\d/.test(rest.slice(found.written.length));
  return isOwn ? found : undefined;
}
