/**
 * A JSON Lines file or a JSON array as a stream of rows of text, with a column for each key. No
 * number passes through a float. An array is read whole.
 */

import { Failure, fileFailure, type Place, unlessThrown } from "../core/diagnostic.ts";
import { LIMITS, requireWithin } from "../core/limits.ts";
import { sameName } from "../core/names.ts";
import { breaksIn, isBlank } from "./csv/split.ts";
import { decode } from "./decode.ts";
import { checkNames } from "./header.ts";
import type { Source } from "./source.ts";
import {
  EMPTY_TEXT,
  inBatches,
  type OpenOptions,
  type TextRows,
  type TextTable,
} from "./text_table.ts";
import { sourceChanged } from "./typing/convert.ts";

/** Each key, in order of appearance, and whether it has held nothing but strings and nulls. */
type Keys = ReadonlyMap<string, boolean>;

const LINE = { ...LIMITS.row, hint: "Write one object a line, or shorten it." };

interface Line {
  line: number;
  members: Map<string, string>;
}

/** Throws a `Failure` for bad keys, as `batches` does for a bad line. */
export async function openJsonLines(
  source: Source,
  { thorough, isArray }: OpenOptions & { isArray?: boolean },
): Promise<TextTable> {
  const objects = () => isArray ? objectsOfArray(source) : linesOf(source);
  const keys = await findKeys(objects(), { source, thorough });
  const names = [...keys.keys()];
  checkNames(names, { source });

  async function* read(): AsyncGenerator<TextRows, void> {
    for await (const batch of objects()) {
      const rows = batch.map((line) => cellsOf(line, { keys, source }));
      yield { rows, lines: batch.map(({ line }) => line) };
    }
  }
  const batches = read();
  return {
    names,
    batches,
    notes: [],
    usualDecimal: ".",
    strings: new Set(names.filter((name) => keys.get(name))),
    [Symbol.asyncDispose]: async () => void await batches.return(),
  };
}

/** A cell for each key. Throws a `TypeMismatch` for a line that `keys` did not foresee. */
export function cellsOf(
  { line, members }: Line,
  { keys, source }: { keys: Keys; source: Source },
): string[] {
  for (const [key, json] of members) {
    if (!keys.has(key) || (keys.get(key) && !isStringOrNull(json))) throw sourceChanged(source);
  }
  const place = { file: source.file, line };
  return [...keys.keys()].map((key) => {
    const json = members.get(key) ?? "null";
    return json === '""' ? EMPTY_TEXT : textOf(json, place);
  });
}

async function findKeys(
  objects: AsyncIterable<Line[]>,
  { source, thorough }: OpenOptions & { source: Source },
): Promise<Keys> {
  const keys = new Map<string, boolean>();
  const isFound = (name: string) => keys.keys().some((key) => sameName(key, name));
  for await (const batch of objects) {
    for (const [key, json] of batch.flatMap(({ members }) => [...members])) {
      keys.set(key, keys.get(key) !== false && isStringOrNull(json));
    }
    const isEnough = !thorough && keys.size > 0 &&
      Object.keys(source.settings.types).every(isFound);
    if (isEnough || keys.size > LIMITS.columns.most) break;
  }
  if (keys.size > 0) return keys;
  throw fileFailure(source.file, {
    code: "empty-source",
    message: "The file has no object with a key, and so no columns",
    hint: "Give it at least one row, or remove it.",
  });
}

function isStringOrNull(json: string): boolean {
  return json.startsWith('"') || json === "null";
}

async function* objectsOfArray(source: Source): AsyncGenerator<Line[]> {
  const { file } = source;
  let whole = "";
  for await (const piece of decode(source)) {
    whole += piece;
    const size = { of: "The file", found: whole.length, isPartial: true };
    requireWithin(LIMITS.jsonArray, { ...size, place: { file, line: 1 } });
  }
  yield* inBatches(
    elementsOf(whole, source).map(({ text, line }) => {
      const place = { file, line };
      requireWithin(LIMITS.row, { of: "This object", found: text.length, place });
      return { line, members: membersOf(text, place, { inArray: true }) };
    }),
  );
}

/** The lines that are not blank, in batches that are not empty. */
async function* linesOf(source: Source): AsyncGenerator<Line[]> {
  const { file } = source;
  let line = 0;
  function* parse(texts: string[]): Generator<Line[]> {
    const batch = texts.flatMap((text) => {
      const place = { file, line: ++line };
      requireWithin(LINE, { of: "This line", found: text.length, place });
      return isBlank(text) ? [] : [{ line, members: membersOf(text, place) }];
    });
    if (batch.length > 0) yield batch;
  }
  let pending = "";
  for await (const piece of decode(source)) {
    // A final CR waits, as it may be half of a CRLF.
    const texts = (pending + piece).split(/\r?\n|\r(?!$)/);
    pending = texts.pop()!;
    yield* parse(texts);
    const found = pending.length - "\r".length;
    requireWithin(LINE, {
      of: "This line",
      found,
      isPartial: true,
      place: { file, line: line + 1 },
    });
  }
  yield* parse([pending]);
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s"{}[\],:]+/g;

/** The usual reasons why a line is not an object, as they show outside its strings. */
const FIXES: [RegExp, string][] = [
  [/^\[/, "If the file is one JSON array of objects, rename it to .json."],
  [/^```/, "Remove the Markdown code fence above and below the objects."],
  [/^(#|\/\/)/, "Remove the comment: JSON has none."],
  [/\b(NaN|Infinity)\b/, "Write null for NaN and Infinity, which JSON lacks."],
  [/,\}|\},$/, "Remove the comma that nothing follows."],
];

const ELEMENT_FIX =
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
      hint: inArray ? ELEMENT_FIX : fixFor(line),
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
function textOf(json: string, place: Place): string {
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

function fixFor(line: string): string {
  const bare = line.match(TOKEN)?.map((token) => token[0] === '"' ? '""' : token).join("") ?? "";
  return FIXES.find(([sign]) => sign.test(bare))?.[1] ??
    "Write one object a line: `jq -c .` does so for objects that span several.";
}

function isObject(line: string): boolean {
  return line.trimStart().startsWith("{") && !!unlessThrown(() => JSON.parse(line));
}

/**
 * The text of each element, for `membersOf` to parse, and the line that it starts on. Throws a
 * `Failure` if the file is not an array.
 */
function* elementsOf(text: string, { file }: Source): Generator<{ text: string; line: number }> {
  const bad = (message: string, hint: string) =>
    new Failure({ code: "invalid-json", message, place: { file, line }, hint });
  let line = 1;
  if (!text.trimStart().startsWith("[")) {
    throw bad(
      "The file is not a JSON array of objects",
      "If it has one object a line, rename it to .jsonl. If the rows are under a key, take them " +
        "out, as with `jq .KEY`. If it is not a source, move it or start its name with a dot.",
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
