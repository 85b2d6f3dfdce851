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

/** The codes that a sign, a code or a name may stand for. */
export function currencyIn(word: string): string[] | undefined {
  const key = word.toLowerCase().replace(/s$/, "");
  const named = Object.hasOwn(OTHER_NAMES, key) ? OTHER_NAMES[key]! : word.toUpperCase();
  if (Object.hasOwn(SIGNS, named)) return SIGNS[named]!.split(" ");
  return CODES.has(named) ? [named] : undefined;
}

/** The first currency that a text or a column's name has. */
export function currencyAmong(text: string): { written: string; codes: string[] } | undefined {
  for (const [written] of text.matchAll(/\p{L}{1,2}\$|\p{Sc}|\p{L}+/gu)) {
    const codes = currencyIn(written);
    if (codes) return { written, codes };
  }
}
