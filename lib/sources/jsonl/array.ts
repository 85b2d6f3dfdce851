/** The objects of a file that is one JSON array. It is read whole. */

import { Failure } from "../../core/diagnostic.ts";
import { LIMITS, requireWithin } from "../../core/limits.ts";
import { breaksIn } from "../csv/split.ts";
import { decode } from "../decode.ts";
import type { Source } from "../source.ts";
import { TOKEN } from "./members.ts";

/**
 * The text of each element, for `membersOf` to parse, and the line that it starts on. Throws a
 * `Failure` if the file is no array.
 */
export async function elementsOf(source: Source): Promise<Iterable<Element>> {
  const place = { file: source.file, line: 1 };
  let text = "";
  for await (const piece of decode(source)) {
    text += piece;
    requireWithin(LIMITS.jsonArray, { of: "The file", found: text.length, isPartial: true, place });
  }
  return split(text, source);
}

interface Element {
  text: string;
  line: number;
}

function* split(text: string, { file }: Source): Generator<Element> {
  const bad = (message: string, hint: string) =>
    new Failure({ code: "invalid-json", message, place: { file, line }, hint });
  let line = 1;
  if (!text.trimStart().startsWith("[")) {
    throw bad(
      "The file is not a JSON array of objects",
      "If it has one object a line, rename it to .jsonl. If the rows are under a key, take them " +
        "out, as with `jq .KEY`. If it is no source, move it or start its name with a dot.",
    );
  }
  let depth = 0;
  let counted = 0;
  let start: number | undefined;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (depth === 1 && start === undefined && !(token === "]" && counted === 0)) {
      line += breaksIn(text.slice(counted, index));
      counted = start = index;
    }
    if (depth === 1 && start !== undefined && (token === "," || token === "]")) {
      yield { text: text.slice(start, index).trimEnd() || token, line };
      start = undefined;
    }
    if (token === "[" || token === "{") depth++;
    if (token !== "]" && token !== "}" || --depth > 0) continue;
    if (token === "]" && text.slice(index + 1).trim() === "") return;
    break;
  }
  throw bad(
    "The array does not end where the file does",
    "Check that the file is whole, and holds one array and nothing else.",
  );
}
