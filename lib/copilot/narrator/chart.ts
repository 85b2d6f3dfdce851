/** The chart agent. It gives an intent, and code keeps the chart only if the result fits it. */

import { z } from "zod";
import { chartSettings } from "../../charts/chart_settings.ts";
import { numeralsIn } from "../../prose/scan.ts";
import { drawBlocks } from "../../claims/blocks/blocks.ts";
import { readDocument } from "../../documents/formats.ts";
import { isNumeric } from "../../core/value.ts";
import { asData, DATA_RULE } from "../prompt_text.ts";
import type { Model } from "../models/model.ts";
import type { CitableResult } from "./cells.ts";
import type { NarratorInput } from "./compose.ts";

const CHART = `Choose the chart that best supports the answer to the question.
step: the result to draw. y: its column of numbers. intent, one of:
trend (over time), comparison (between categories), composition (parts of a whole),
distribution (the spread of a number), relationship (between two numbers), none.
${DATA_RULE}`;

const FEWEST_ROWS = 3;

/** A `chart` block, or why the one asked for was dropped. Undefined if none is wanted. */
export async function proposeChart(
  { question, results, locale }: NarratorInput,
  model: Model,
): Promise<{ block: string } | { dropped: string } | undefined> {
  const steps = results.map(({ step }) => step).filter(isDrawable);
  if (steps.length === 0) return;
  const numbers = steps.flatMap(({ columns }) => columns).filter(({ type }) => isNumeric(type));
  const shapes = steps.map(({ step, rows, columns }) =>
    `${step}, ${rows.length} rows: ${columns.map(({ name, type }) => `${name} ${type}`).join(", ")}`
  );
  const { step, intent, y } = await model.ask({
    agent: "chart",
    system: CHART,
    prompt: `Results:\n${asData(shapes.join("\n"))}\nQuestion: ${question}`,
    schema: z.object({
      step: z.enum(steps.map(({ step }) => step)),
      intent: z.enum([...chartSettings.shape.intent.unwrap().options, "none"]),
      y: z.enum([...new Set(numbers.map(({ name }) => name))]),
    }),
  });
  if (intent === "none") return;

  const settings = Object.entries({ step, intent, y })
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  const text = ["```chart", ...settings, "```", ""].join("\n");
  const document = readDocument({ text, file: "draft.md" });
  const [drawn] = drawBlocks({ document, claims: [], locale }, { claims: [], steps });
  return drawn?.status === "ok" ? { block: text } : { dropped: drawn?.message ?? "" };
}

function isDrawable({ kind, rows, columns }: CitableResult["step"]): boolean {
  return kind === "query" && rows.length >= FEWEST_ROWS &&
    columns.some(({ type }) => isNumeric(type)) && columns.every(({ name }) => isPlainTitle(name));
}

/** A column's name becomes an axis title, where no claim could answer for a number. */
function isPlainTitle(name: string): boolean {
  return !/[`{}]/.test(name) && numeralsIn(name).length === 0;
}
