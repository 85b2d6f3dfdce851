/** A JSON Lines file or a JSON array as a stream of rows of text, with a column for each key. */

import { Failure } from "../../core/diagnostic.ts";
import { LIMITS, requireWithin } from "../../core/limits.ts";
import { sameName } from "../../core/names.ts";
import { isBlank } from "../csv/split.ts";
import { decode } from "../decode.ts";
import { checkNames } from "../header.ts";
import type { Source } from "../source.ts";
import { EMPTY_TEXT, type OpenOptions, type TextRows, type TextTable } from "../text_table.ts";
import { sourceChanged } from "../typing/misfit.ts";
import { elementsOf } from "./array.ts";
import { membersOf, textOf } from "./members.ts";

/** Each key, in order of appearance, and whether it has held nothing but strings and nulls. */
type Keys = ReadonlyMap<string, boolean>;

const LINE = { ...LIMITS.row, hint: "Write one object a line, or shorten it." };

const OBJECTS_A_BATCH = 2048;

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
  checkNames(names, { source, place: { file: source.file, line: 1 }, hasHeader: false });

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

/** A cell for each key. Throws a `Misfit` for a line that `keys` did not foresee. */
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
    const mayDo = !thorough && keys.size > 0 && Object.keys(source.settings.types).every(isFound);
    if (mayDo || keys.size > LIMITS.columns.most) break;
  }
  if (keys.size > 0) return keys;
  throw new Failure({
    code: "empty-source",
    message: "The file has no object with a key, and so no columns",
    place: { file: source.file, line: 1 },
    hint: "Give it at least one row, or remove it.",
  });
}

function isStringOrNull(json: string): boolean {
  return json.startsWith('"') || json === "null";
}

async function* objectsOfArray(source: Source): AsyncGenerator<Line[]> {
  let batch: Line[] = [];
  for (const { text, line } of await elementsOf(source)) {
    const place = { file: source.file, line };
    requireWithin(LIMITS.row, { of: "This object", found: text.length, place });
    batch.push({ line, members: membersOf(text, place, { inArray: true }) });
    if (batch.length < OBJECTS_A_BATCH) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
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
