/** Small files that people keep by hand, such as approvals.csv, read whole and left as text. */

import { dropLines, findLayout } from "./csv/layout.ts";
import { cellsOf, isEmptyRow, shapeOf, Splitter } from "./csv/split.ts";

/**
 * The rows that are not empty, the header first, each with the line it starts on. Throws a
 * `Failure` for a ragged row or an unclosed quote.
 */
export function readRecords(
  text: string,
  { file }: { file: string },
): { line: number; fields: string[] }[] {
  const content = text.replace(/^\uFEFF/, "");
  const hint = 'Name the right one in a first line such as "sep=;".';
  const { dialect, skip } = findLayout(content, { file, more: false, hint });
  const splitter = new Splitter(dialect, { file, line: skip + 1 });
  const [header, ...records] = [splitter.push(dropLines(content, skip)), splitter.end()]
    .flatMap(({ rows, lines }) => rows.map((fields, index) => ({ line: lines[index]!, fields })))
    .filter(({ fields }) => !isEmptyRow(fields));
  if (!header) return [];

  const shape = shapeOf(header.fields, records.map(({ fields }) => fields));
  const names = header.fields.slice(0, shape.columns).map((name) => name.trim());
  return [
    { line: header.line, fields: names },
    ...records.map(({ line, fields }) => ({
      line,
      fields: cellsOf(fields, { shape, file, line }),
    })),
  ];
}
