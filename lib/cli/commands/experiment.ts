import { Argument, Option } from "commander";
import type { Diagnostic } from "../../core/diagnostic.ts";
import { repeatedName } from "../../core/names.ts";
import type { ExperimentRequest, ResolvedDesign } from "../../experiment/design.ts";
import type { Rules } from "../../experiment/steps.ts";
import { invalidValue, type ProjectFlags, readProjectFlags, viewOf } from "../flags.ts";
import { printLines, stderr, stdin, stdout, withProgress } from "../output.ts";
import { EXIT, type Subcommand } from "../subcommand.ts";

interface Flags extends ProjectFlags, RuleFlags, Omit<ExperimentRequest, "table" | keyof Rules> {
  session?: string;
  reviewer?: string;
}

export const experiment: Subcommand<Flags> = {
  name: "experiment",
  summary: "judge an A/B test from a table of events, and write it up as a session",
  arguments: [new Argument("<table>", "a source or a model with a row for each event")],
  options: [
    new Option("--success <event>", "the event that counts as a conversion"),
    new Option("--user <column>", "who had the event, if not a usual name such as user_id"),
    new Option("--variant <column>", "what they saw, if not a usual name such as variant"),
    new Option("--event <column>", "what happened, if not a usual name such as event"),
    new Option("--time <column>", "when it happened, if the table has several dates or times"),
    new Option("--no-time", "count every event, even one from before the user's exposure"),
    new Option(
      "--exposure <event>",
      "the event of seeing a variant, if not a usual name such as exposure",
    ).conflicts("exposedAt"),
    new Option(
      "--exposed-at <column>",
      "when the user first saw a variant, if a column holds that",
    ),
    new Option("--control <variant>", "if it is not named control, baseline, original or A"),
    new Option("--alpha <share>", "the chance of a false result to allow (default: 5%)"),
    new Option("--min-uplift <share>", "the least relative gain that is worth having, such as 2%"),
    new Option("--planned-users <count>", "how many users each variant is planned to get"),
    new Option("--expected-split <split>", "even, or weights such as control=90,new=10"),
    new Option("--session <name>", "the session to write (default: TABLE-EVENT)"),
    new Option("--reviewer <name>", "your name, recorded as approving the session's steps"),
  ],
  examples: [
    "experiment events --success purchase",
    "experiment events --success purchase --min-uplift 2% --planned-users 20000 --reviewer NAME",
    "experiment clicks --success signup --user visitor --variant page --control old",
  ],

  async run(flags, { args: [table = ""] }) {
    const problems: Diagnostic[] = [];
    const rules = readRules(flags, problems);
    const options = readProjectFlags(flags, problems);
    const { runExperiment } = await import("../../experiment/experiment.ts");
    const { designLines, experimentLines } = await import("../../experiment/terminal.ts");

    const reviewer = ({ design }: ResolvedDesign) => {
      if (flags.reviewer !== undefined || !stdin.isTerminal()) return flags.reviewer;
      printLines(stderr, ["", ...designLines(design)]);
      return prompt("To approve this, type your name for the record:") ?? undefined;
    };
    const request = { ...flags, ...rules, table };
    const outcome = await withProgress((onEvent) =>
      runExperiment(request, { ...options, session: flags.session, reviewer, onEvent })
    );
    printLines(stdout, experimentLines(outcome, viewOf(flags, stdout)));
    return outcome.result.release?.released ? EXIT.passed : EXIT.failed;
  },
};

interface RuleFlags {
  alpha?: string;
  minUplift?: string;
  plannedUsers?: string;
  expectedSplit?: string;
}

/** Parses the numeric flags. One that is invalid adds to `problems`. */
export function readRules(flags: RuleFlags, problems: Diagnostic[]) {
  const read = <T>(
    name: keyof RuleFlags,
    { parse, hint }: { parse(text: string): T | undefined; hint: string },
  ) => {
    const text = flags[name];
    if (text === undefined) return;
    const value = parse(text.trim());
    if (value !== undefined) return value;
    const flag = name.replace(/[A-Z]/, (capital) => `-${capital.toLowerCase()}`);
    problems.push(invalidValue(`--${flag}`, { value: text, hint }));
  };
  return {
    alpha: read("alpha", {
      parse: (text) => within(shareIn(text), [1e-9, 0.5]),
      hint: "Write the chance of a false result, below 50%: 5% or 0.05.",
    }),
    min_uplift: read("minUplift", {
      parse: (text) => within(shareIn(text), [0, 100]),
      hint: "Write a gain relative to the control's rate: 2% or 0.02.",
    }),
    planned_users: read("plannedUsers", {
      parse: (text) => within(countIn(text), [1, Number.MAX_SAFE_INTEGER]),
      hint: "Write a whole number of users for each variant, such as 20000.",
    }),
    expected_split: read("expectedSplit", {
      parse: splitIn,
      hint: 'Write "even", or give each variant one weight: control=90,new=10.',
    }),
  };
}

const NUMBER = /^(\d*\.?\d+)\s*(%?)$/;

/** A bare 1 or more is refused: it is more likely a percentage than a doubling. */
function shareIn(text: string): number {
  const [, digits, percent] = NUMBER.exec(text) ?? [];
  if (percent) return Number(`${digits}e-2`);
  return Number(digits) < 1 ? Number(digits) : NaN;
}

function countIn(text: string): number {
  return /^(\d+|\d{1,3}(,\d{3})+)$/.test(text) ? Number(text.replaceAll(",", "")) : NaN;
}

function splitIn(text: string): ExperimentRequest["expected_split"] {
  if (text.toLowerCase() === "even") return "even";
  const weights = text.split(",").map((part) => {
    const [, name = "", weight = ""] = /^(.+)=(.+)$/.exec(part) ?? [];
    return [name.trim(), Number(NUMBER.exec(weight.trim())?.[1])] as const;
  });
  const isValid = weights.every(([, weight]) => weight > 0 && weight <= 1e15) &&
    repeatedName(weights.map(([name]) => name)) === undefined;
  return isValid ? Object.fromEntries(weights) : undefined;
}

/** From `least`, and below `limit`. */
function within(number: number, [least, limit]: [number, number]): number | undefined {
  return number >= least && number < limit ? number : undefined;
}
