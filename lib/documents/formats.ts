/** The formats that a draft can have. A new one is a reader that gives a `Document`, and a line here. */

import type { Document } from "./document.ts";
import { readMarkdown } from "./markdown/reader.ts";

type Reader = (source: { file: string; text: string }) => Document;

const READERS: Record<string, Reader> = {
  md: readMarkdown,
  // The `text` of a draft.json is Markdown too.
  json: readMarkdown,
};

/** Throws a `Failure` for a draft that is past a limit. */
export function readDocument(source: { file: string; text: string }): Document {
  const read = READERS[source.file.split(".").at(-1)?.toLowerCase() ?? ""];
  if (!read) throw new TypeError(`No reader takes ${source.file}`);
  return read(source);
}
