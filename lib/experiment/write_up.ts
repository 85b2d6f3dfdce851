/**
 * The draft of an experiment. Each verdict, name and number is a live claim, and the words between
 * them hold whatever the data says, so the draft cannot go stale and holds none of the data's text.
 */

import type { ClaimInput } from "../claims/claim.ts";
import { UNTIMED } from "./advice.ts";
import { STEPS } from "./steps.ts";
import type { ResolvedDesign } from "./design.ts";

interface WrittenDraft {
  text: string;
  claims: ClaimInput[];
}

/** The column of the check that says how large the effect is, with the ends of its interval. */
const EFFECTS = {
  relative: { name: "Uplift", y: "uplift", low: "uplift_low", high: "uplift_high" },
  absolute: { name: "Difference in rate", y: "difference", low: "ci_low", high: "ci_high" },
};

type Effect = typeof EFFECTS[keyof typeof EFFECTS];

/** There is no uplift on a rate of zero. */
function effectOf({ design, variants }: ResolvedDesign): Effect {
  const hasRate = variants.some(({ name, conversions }) => name === design.control && conversions);
  return hasRate ? EFFECTS.relative : EFFECTS.absolute;
}

/** The content of `draft.md` and `claims.json`. */
export function experimentDraft(resolved: ResolvedDesign): WrittenDraft {
  const { design: { control, timing }, variants } = resolved;
  const effect = effectOf(resolved);
  const claims: ClaimInput[] = [];
  const citing = (step: string, variant?: string) => {
    const rows = { step, ...variant !== undefined && { where: { variant } } };
    return (expr: string, format = "label") => {
      const id = `C${claims.length + 1}`;
      claims.push({ id, kind: format === "label" ? "text" : "value", format, ...rows, expr });
      return `{{${id}}}`;
    };
  };

  const verdicts = variants.filter(({ name }) => name !== control).map(({ name }) => {
    const cite = citing(STEPS.verdict, name);
    const percent = (column: string, format = "+0.0%") => cite(`100 * ${column}`, format);
    const size = effect === EFFECTS.relative
      ? percent
      : (column: string) => percent(column, "+0.00 percentage points");
    return `## Verdict on ${cite("variant")}: ${cite("verdict")}

${cite("reason")}

${timing ? "" : `${UNTIMED}\n\n`}- ${effect.name}: ${size(effect.y)}
- Interval: ${size(effect.low)} to ${size(effect.high)}
- p-value: ${cite("p_value", "< 0.0001")}
- Conversion rate: ${percent("rate", "0.00%")}
- Conversion rate of the control: ${percent("control_rate", "0.00%")}
`;
  });
  const leftOut = citing(STEPS.leftOut);
  const byTime = () => {
    const count = (column: string) => leftOut(column, "0,000");
    return `- Success events before the user's exposure: ${count("successes_before_exposure")}
- Success events with no time: ${count("successes_with_no_time")}
- Users never exposed: ${count("users_never_exposed")}
- Success events of those users: ${count("successes_never_exposed")}

Users counted as converted whose success has the same time as their exposure, and may have come before it: ${
      count("converted_when_exposed")
    }
`;
  };
  const text = `# Experiment

${verdicts.join("\n")}
\`\`\`chart
step: ${STEPS.verdict}
intent: comparison
x: variant
y: ${effect.y}
low: ${effect.low}
high: ${effect.high}
title: ${effect.name} against the control
percent: true
note: Each line is an interval.${
    effect === EFFECTS.absolute ? " Values are percentage points." : ""
  }
\`\`\`

## What was counted

The control is ${citing(STEPS.counts, control)("variant")}.
A user converts by having the event ${leftOut("success")}, however often${
    timing ? ", at or after being exposed" : ""
  }.

\`\`\`table
step: ${STEPS.counts}
\`\`\`

## What was left out

- Users seen in several variants: ${leftOut("users_in_several_variants", "0,000")}
- Those of them who converted: ${leftOut("converted_in_several_variants", "0,000")}
- Users with no variant: ${leftOut("users_in_no_variant", "0,000")}
- Events with no user: ${leftOut("events_with_no_user", "0,000")}
${timing ? byTime() : ""}
If converting makes a user likelier to be seen in several variants, the verdict is biased.
`;
  return { text, claims };
}
