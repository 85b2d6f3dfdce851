/** A name's words in lower case, without accents and joined by spaces: `orderID_2` is `order id 2`. */
export function wordsOf(name: string): string {
  const plain = name.normalize("NFKD").replace(/\p{M}/gu, "");
  const spaced = plain.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase();
  return spaced.match(/[\p{L}\p{N}]+/gu)?.join(" ") ?? "";
}
