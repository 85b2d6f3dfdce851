/** What each block of a draft asks for, or what is wrong with it. */

import { z } from "zod";
import { chartSettings } from "../../charts/chart_settings.ts";
import { type Declared, validate } from "../../core/declared.ts";
import type { Diagnostic, Place } from "../../core/diagnostic.ts";
import type { Block, Run } from "../../documents/document.ts";
import type { Draft } from "../draft.ts";
import { tableSettings } from "./table.ts";

const step = z.string().min(1);
const chart = chartSettings.extend({ step });

export type BlockSettings =
  | ({ kind: "chart" } & z.infer<typeof chart>)
  | ({ kind: "table"; step: string } & z.infer<ReturnType<typeof tableSettings>>);

/** A block that names a step, for the plan to answer for. */
interface StepUse {
  kind: Block["kind"];
  step: string;
  place: Place;
}

interface Reading {
  locale: string | undefined;
  placeOf(offset: number): Place;
  show(caption: Run): string;
  problems: Diagnostic[];
}

/** Undefined if it added to `problems`. */
export function settingsOf(
  block: Block,
  { locale, placeOf, show, problems }: Reading,
): BlockSettings | undefined {
  const { kind } = block;
  if (block.fault) {
    problems.push({
      code: `invalid-${kind}`,
      message: `Invalid ${kind}: ${block.fault.message}`,
      place: placeOf(block.fault.offset),
      hint: "Write one `key: value` a line, and close the block with its fence. " +
        'Put a text in quotes if it holds ": " or starts with a symbol.',
    });
    return;
  }
  const declared: Declared = {
    value: block.settings(show),
    placeOf: (...path) => placeOf(block.offsetOf(path)),
  };
  if (kind === "chart") {
    const settings = validate(declared, { schema: chart, subject: kind, problems });
    return settings && { ...settings, kind };
  }
  const schema = tableSettings(locale).extend({ step });
  const settings = validate(declared, { schema, subject: kind, problems });
  return settings && { ...settings, kind };
}

/** The steps that a draft's blocks name. A block that is wrong adds to `problems` instead. */
export function stepsShown(
  { document: { blocks, placeOf }, locale }: Draft,
  problems: Diagnostic[],
): StepUse[] {
  return blocks.flatMap((block) => {
    const settings = settingsOf(block, { locale, placeOf, problems, show: (one) => one.text });
    if (!settings) return [];
    const place = placeOf(block.offsetOf(["step"]));
    return { kind: block.kind, step: settings.step, place };
  });
}
