/** What is known of the data, as the text of a prompt. */

import type { DataDescription, DescribedTable } from "../../explore/schema.ts";
import { asData, clip } from "./as_data.ts";
import { termsIn } from "./glossary.ts";

const LONGEST_DESCRIPTION = 300;
const OTHERS = "Other tables, whose columns are not shown: ";

interface Room {
  /** The words that say which tables matter, if not all fit. */
  about: string;
  /** In characters. */
  most: number;
}

/** The tables, fenced, since their names come from files. */
export function schemaText(
  { tables }: Pick<DataDescription, "tables">,
  room: Room,
): string {
  const whole = tables.map(tableText).join("\n");
  const text = whole.length <= room.most ? whole : abridged(tables, room);
  return `Tables:\n${asData(text, { most: room.most })}`;
}

/** The likeliest tables come first. Those that nothing points to lose their descriptions. */
function abridged(tables: DescribedTable[], { about, most }: Room): string {
  const named = (names: string[]) => {
    const spoken = names.flatMap((name) => [[name, name], [spokenName(name), name]]);
    return new Set(Object.values(termsIn(about, Object.fromEntries(spoken)))).size;
  };
  const ranked = tables.map((table) => {
    const parts = spokenName(table.name).split(/[\s_]+/);
    const score = 10 * named([table.name]) + 3 * named(parts) / parts.length +
      Math.min(5, named(table.columns.map(({ name }) => name)));
    return { table, score };
  }).sort((a, b) => b.score - a.score);

  const names = ranked.map(({ table }) => spelled(table.name));
  const forNames = Math.min(OTHERS.length + names.join(", ").length + 1, Math.floor(most / 4));
  let left = most - forNames;
  const [shown, others]: [string[], string[]] = [[], []];
  for (const [i, { table, score }] of ranked.entries()) {
    const forms = [...score > 0 ? [tableText(table)] : [], signatureOf(table)];
    const text = i === 0 && forms.every(({ length }) => length >= left)
      ? clip(signatureOf(table), left - 1)
      : forms.find(({ length }) => length < left);
    if (text === undefined) others.push(names[i]!);
    else shown.push(text);
    left -= text === undefined ? 0 : text.length + 1;
  }
  const rest = others.length > 0 ? [clip(OTHERS + others.join(", "), forNames + left)] : [];
  return [...shown, ...rest].join("\n");
}

/** `SalesOrder` as "Sales Order". */
export function spokenName(name: string): string {
  return name.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ");
}

/** What the data lacks, and the terms that the question uses. Empty if there is neither. */
export function notesText(
  question: string,
  { glossary, not_in_data }: Pick<DataDescription, "glossary" | "not_in_data">,
): string {
  const terms = Object.entries(termsIn(question, glossary)).map((entry) => entry.join(": "));
  return [...listed("Not in the data:", not_in_data), ...listed("Terms:", terms)].join("\n");
}

function listed(heading: string, items: string[]): string[] {
  return items.length > 0 ? [heading, ...items.map((item) => `- ${item}`)] : [];
}

function signatureOf({ name, columns }: DescribedTable): string {
  const typed = columns.map((column) => `${spelled(column.name)} ${column.type}`);
  return `${spelled(name)}(${typed.join(", ")})`;
}

function tableText(table: DescribedTable): string {
  const { description, columns } = table;
  return [
    signatureOf(table),
    ...description ? [`  ${clip(description, LONGEST_DESCRIPTION)}`] : [],
    ...columns.flatMap(({ name, description }) =>
      description ? `  ${spelled(name)}: ${clip(description, LONGEST_DESCRIPTION)}` : []
    ),
  ].join("\n");
}

/** A name as SQL and a claim's `expr` need it: in double quotes, unless it is one plain word. */
export function spelled(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? name : `"${name.replaceAll('"', '""')}"`;
}
