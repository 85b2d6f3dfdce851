/** One line of a JSON Lines file, taken apart with no number passing through a float. */

import { Failure, type Place } from "../../core/diagnostic.ts";

export const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s"{}[\],:]+/g;

/** The usual reasons why a line is no object, as they show outside its strings. */
const CURES: [RegExp, string][] = [
  [/^\[/, "If the file is one JSON array of objects, rename it to .json."],
  [/^```/, "Remove the Markdown code fence above and below the objects."],
  [/^(#|\/\/)/, "Remove the comment: JSON has none."],
  [/\b(NaN|Infinity)\b/, "Write null for NaN and Infinity, which JSON lacks."],
  [/,\}|\},$/, "Remove the comma that nothing follows."],
];

const ELEMENT_CURE =
  "Make each element an object, with no comment, NaN or comma that nothing follows.";

/**
 * Each key of the line's object, with its value as written, less the spaces between tokens. Throws
 * a `Failure`, which quotes nothing, for a line that is not one object with distinct keys.
 */
export function membersOf(
  line: string,
  place: Place,
  { inArray = false } = {},
): Map<string, string> {
  if (!isObject(line)) {
    throw new Failure({
      code: "invalid-json",
      message: inArray
        ? "The element that starts on this line is not a JSON object"
        : "This line is not one whole JSON object",
      place,
      hint: inArray ? ELEMENT_CURE : cureFor(line),
    });
  }
  const members = new Map<string, string>();
  const tokens = line.match(TOKEN)!;
  // Past the opening brace, each member is a key, a colon, a value and a comma or the last brace.
  for (let next = 1; next < tokens.length - 1; next++) {
    const key = textOf(tokens[next]!, place);
    let value = "";
    let depth = 0;
    for (next += 2; depth > 0 || value === ""; next++) {
      const token = tokens[next]!;
      if (token === "{" || token === "[") depth++;
      if (token === "}" || token === "]") depth--;
      value += token;
    }
    if (members.has(key)) {
      throw new Failure({
        code: "repeated-column",
        message: "This object has the same key twice",
        place,
        hint: "Remove or rename one of them.",
      });
    }
    members.set(key, value);
  }
  return members;
}

/** A value as the text of a cell: a string loses its quotes, and null is empty. */
export function textOf(json: string, place: Place): string {
  if (!json.startsWith('"')) return json === "null" ? "" : json;
  if (!json.includes("\\")) return json.slice(1, -1);
  const text: string = JSON.parse(json);
  if (text.isWellFormed() && !text.includes("\0")) return text;
  throw new Failure({
    code: "invalid-json",
    message: "A string on this line holds \\u0000 or half a surrogate pair, which is not text",
    place,
    hint: "Remove the escape.",
  });
}

function cureFor(line: string): string {
  const bare = line.match(TOKEN)?.map((token) => token[0] === '"' ? '""' : token).join("") ?? "";
  return CURES.find(([sign]) => sign.test(bare))?.[1] ??
    "Write one object a line: `jq -c .` does so for objects that span several.";
}

function isObject(line: string): boolean {
  try {
    JSON.parse(line);
    return line.trimStart().startsWith("{");
  } catch {
    return false;
  }
}
