/** Whether the labels in a number's context are those of the rows that its claim cites. */

import type { Match } from "../../prose/periods.ts";
import type { Cited } from "./cited.ts";
import { type Context, type Cue, DISTANCE } from "./context.ts";
import { type Agreement, type Case, decide, IS_TOTAL, isAccountedFor, isNear } from "./nearest.ts";
import { meansOtherRow } from "./row_fit.ts";
import { CLEAR } from "./sentences.ts";
import { isVague, type Name, type TableRow } from "./vocabulary.ts";

const ALL = /^(?:total|totall?ed|overall|combined|altogether|together|all|across|both)$/;

/** A mention this strong may be of one of the parts of a total. */
const NAMES_PART = 0.45;

export function labelAgreements({ context, cited }: Case): Agreement[] {
  const columns = new Map(
    cited.flatMap(({ table }) => table.labels).map((one) => [one.dimension, one.column]),
  );
  const saysAll = context.own.some(({ word }) => ALL.test(word));
  const found = [...columns].flatMap(([dimension, column]): Agreement[] => {
    const ends = cited.flatMap((one) => {
      const at = one.table.labels.findIndex((label) => label.dimension === dimension);
      const names = [...new Set(one.rows.map(({ labels }) => labels[at]))];
      return at < 0 || names.length === 0 ? [] : { ...one, names };
    });
    const single = ends.filter(({ names }) => names.length === 1);
    const held = (single.length > 0 ? single : ends).flatMap(({ names }) => names).filter((name) =>
      name !== undefined
    );
    const cues = context.cues.filter((cue) => cue.dimension === dimension);
    // A total may be named by its parts: "North or South".
    const parts = new Set(
      cues.filter((cue) => isNear(cue) && cue.strength >= NAMES_PART).map(({ name }) => name),
    );
    const isTotal = (saysAll || parts.size > 1) && held.some(({ text }) => IS_TOTAL.test(text));
    // Where the words name a row by its other labels, a column that only describes it adds nothing.
    const isImplied = single.length > 0 && single.every(({ table, rows: [row], keys, names }) => {
      const agreed = agreedLabels(row, { context, dimension });
      const at = table.labels.findIndex((label) => label.dimension === dimension);
      return !keys.includes(dimension) && agreed.length > 0 &&
        table.rows.every(({ labels }) =>
          labels[at] === names[0] || !agreed.every((name) => labels.includes(name))
        );
    });
    const match = (cue: Cue): Match =>
      held.includes(cue.name!)
        ? "same"
        : isTotal || isImplied || isAccountedFor(cue, cited)
        ? undefined
        : "other";
    const isMeant = (cue: Cue) => ends.some((one) => meansOtherRow(cue, { context, cited: one }));
    const agreement = {
      aspect: "label",
      column,
      ...decide(cues, { match, held, isMeant }),
      held,
    } as const;
    if (agreement.outcome === "contradicted") return [agreement];

    if (single.length === 0) {
      const near = cues.filter((cue) =>
        cue.role === "subject" && cue.strength >= CLEAR && isNear(cue) &&
        !isAccountedFor(cue, cited)
      );
      const [named] = near;
      const isOnePart = named && !saysAll &&
        cues.every((cue) => cue.name === named.name || !isNear(cue));
      return isOnePart ? [{ ...agreement, outcome: "contradicted", named, scope: "part" }] : [];
    }
    const reversed = reversedEnd(
      cues,
      (cue, end) => single.some((one) => one.end === end && one.names[0] === cue.name),
    );
    if (reversed) {
      return [{
        ...agreement,
        outcome: "contradicted",
        named: reversed,
        held: single.flatMap(({ end, names }) => end === "to" ? names[0] ?? [] : []),
      }];
    }
    const isKey = held.length > 0 && single.some(({ keys }) => keys.includes(dimension));
    return isKey || agreement.outcome === "checked" ? [agreement] : [];
  });
  return saysTotal({ context, cited, found }) ?? found;
}

/** The row's labels that the words name, apart from that of one dimension. A "%" picks no row. */
function agreedLabels(
  row: TableRow | undefined,
  { context, dimension }: { context: Context; dimension: string },
): Name[] {
  return context.cues.flatMap(({ name, strength, tokens, sentence }) =>
    name && name.dimension !== dimension && strength >= CLEAR && row?.labels.includes(name) &&
      !tokens.every((i) => isVague(sentence.tokens[i]!.term))
      ? name
      : []
  );
}

/** In "A was 5% above B", a change must run from B to A. */
function reversedEnd(
  cues: Cue[],
  isEnd: (cue: Cue, end: "from" | "to") => boolean,
): Cue | undefined {
  const clear = cues.filter((cue) =>
    isNear(cue) && cue.strength >= CLEAR && isEnd(cue, "from") !== isEnd(cue, "to")
  );
  const subject = clear.find((cue) => cue.role === "subject");
  const isBaseTo = clear.some((cue) => cue.role === "compared" && isEnd(cue, "to"));
  return subject && isEnd(subject, "from") && isBaseTo ? subject : undefined;
}

/** "Total revenue was 5" of one row among the several that the context names. */
function saysTotal(
  { context, cited, found }: Omit<Case, "quantity"> & { found: Agreement[] },
): Agreement[] | undefined {
  const [only, other] = cited;
  const [row] = only?.rows ?? [];
  if (!only || other || !row || only.rows.length > 1 || !speaksOfAll(context, only)) return;
  const names = [...row.labels, ...only.fields.map(({ name }) => name)];
  const isWrong = found.some(({ outcome }) => outcome === "contradicted");
  if (isWrong || names.some((name) => IS_TOTAL.test(name?.text ?? ""))) return;
  const isNamed = row.labels.map((label) =>
    context.cues.some(({ name }) => name && name === label)
  );
  const when = JSON.stringify(row.period);
  const parts = only.table.rows.filter(({ labels, period }) =>
    JSON.stringify(period) === when &&
    labels.every((label, i) => !isNamed[i] || label === row.labels[i])
  );
  const open = found.find(({ column }) => {
    const at = only.table.labels.findIndex((label) => label.column === column);
    return parts.some(({ labels }) => labels[at] !== row.labels[at]);
  });
  return open &&
    found.map((one) => one === open ? { ...one, outcome: "contradicted", scope: "all" } : one);
}

const OF_ALL =
  /\bin (?:total|all)\b(?! \p{L})|\b(?:combined|altogether|(?:company|group|nation|world) ?-? ?wide)\b|\bacross (?:all|both|the (?:company|business))\b/u;

/** "Total revenue", "in all", "combined", or a table's row "Total". */
function speaksOfAll({ cues, own, sentence: { passage } }: Context, { fields }: Cited): boolean {
  const isTotalMeasure = cues.some(({ name, distance, sentence, first }) =>
    distance <= DISTANCE.header && fields.some((field) => field.name === name) &&
    /^(?:total|overall)$/.test(sentence.tokens[first - 1]?.word ?? "")
  );
  const isTotalRow = passage.headers.some(({ text, cell }) =>
    cell?.column === 0 && /^(?:(?:grand )?total|all|overall)$/i.test(text.trim())
  );
  return isTotalMeasure || isTotalRow || OF_ALL.test(own.map(({ word }) => word).join(" "));
}
