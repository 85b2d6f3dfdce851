import { runExperiment } from "../../lib/experiment/experiment.ts";

const field = (text) => `"${text.replaceAll('"', '""')}"`;

/** From `{ variant: [users, conversions] }`. Who converts does so twice, on rows with no variant. */
export function eventsCsv(arms, { header = "user_id,variant,event", success = "purchase" } = {}) {
  const rows = Object.entries(arms).flatMap(([variant, [users, conversions]], arm) =>
    Array.from({ length: users }, (_, i) => [
      `u${arm}-${i},${field(variant)},view`,
      ...Array(i < conversions ? 2 : 0).fill(`u${arm}-${i},,${field(success)}`),
    ]).flat()
  );
  return `${[header, ...rows].join("\n")}\n`;
}

export function experiment(folder, { session, reviewer = "tester", ...question } = {}) {
  return runExperiment({ table: "events", success: "purchase", ...question }, {
    project: folder.dir,
    session,
    reviewer: () => reviewer,
  });
}

export function rowsOf({ result }, id) {
  return result.steps.find(({ step }) => step === id).rows;
}

/** Each problem as `code: message (hint)`. */
export async function refusal(running) {
  const error = await running.then(() => new Error("it was not refused"), (error) => error);
  if (!error.problem && !error.problems) throw error;
  return (error.problems ?? [error.problem])
    .map(({ code, message, hint }) => `${code}: ${message} (${hint})`).join("\n");
}
