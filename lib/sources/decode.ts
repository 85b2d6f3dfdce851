/** A file's bytes as text, a piece at a time. */

import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { Failure, messageOf } from "../core/diagnostic.ts";
import { LIMITS, requireWithin } from "../core/limits.ts";
import { settingOf, type Source } from "./source.ts";

const BYTE_ORDER_MARKS: Record<string, string> = { "255,254": "utf-16le", "254,255": "utf-16be" };
const BYTES_A_PIECE = 65_536;

export function isGzipped(path: string): boolean {
  return /\.gz$/i.test(path);
}

/** The one that a byte-order mark of UTF-16 states, or else the setting's, or else UTF-8. */
export async function encodingOf(source: Source): Promise<string> {
  for await (const bytes of readBytes(source)) {
    const marked = BYTE_ORDER_MARKS[`${bytes[0]},${bytes[1]}`];
    if (marked) return marked;
    break;
  }
  return new TextDecoder(source.settings.encoding).encoding;
}

/** The text of a source, without a byte-order mark. Throws a `Failure` if the bytes are not text. */
export async function* decode(source: Source): AsyncGenerator<string, void> {
  const decoder = new TextDecoder(await encodingOf(source), { fatal: true });
  try {
    for await (const bytes of readBytes(source)) {
      const text = decoder.decode(bytes, { stream: true });
      if (text.includes("\0")) throw new TypeError("NUL");
      yield text;
    }
    yield decoder.decode();
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new Failure({
      code: "wrong-encoding",
      message: `This line holds bytes that are not ${decoder.encoding} text`,
      place: { file: source.file, line: await firstBadLine(source) },
      hint: `Save the file as UTF-8, or set ${settingOf(source, "encoding")}: Excel writes ` +
        `"windows-1252" for CSV, and UTF-16 with no byte-order mark is usually "utf-16le".`,
    });
  }
}

async function* readBytes({ path, file }: Source): AsyncGenerator<Uint8Array> {
  const place = { file, line: 1 };
  try {
    const stored = createReadStream(path);
    if (!isGzipped(path)) return yield* stored;
    let found = 0;
    // Reading the last stream throws the error of either.
    for await (
      const bytes of pipeline(stored, createGunzip({ chunkSize: BYTES_A_PIECE }), () => {})
    ) {
      found += bytes.length;
      requireWithin(LIMITS.unpacked, { of: "Unpacked, the file", found, isPartial: true, place });
      yield bytes;
    }
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure({
      code: "unreadable-source",
      message: `Cannot read ${file}: ${messageOf(error)}`,
      place,
      hint: `Check that it is a ${
        isGzipped(path) ? "whole gzip " : ""
      }file, and that you may read it.`,
    });
  }
}

/** A fatal decoder does not say where it stopped, so this looks again. */
async function firstBadLine(source: Source): Promise<number> {
  const decoder = new TextDecoder(await encodingOf(source));
  let line = 1;
  let previous = "";
  for await (const bytes of readBytes(source)) {
    for (const character of decoder.decode(bytes, { stream: true })) {
      if (character === "\uFFFD" || character === "\0") return line;
      if (character === "\r" || (character === "\n" && previous !== "\r")) line++;
      previous = character;
    }
  }
  return line;
}
