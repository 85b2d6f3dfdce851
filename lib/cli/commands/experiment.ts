import { Argument, Option } from "commander";
import type { Survey } from "../../experiment/survey.ts";
import type { TimingNames } from "../../experiment/timing.ts";
import type { Diagnostic } from "../../core/diagnostic.ts";
import { joinLines } from "../../report/text.ts";
import { readRules, type RuleFlags } from "../experiment/rules.ts";
import { type ProjectFlags, readProjectFlags, viewOf } from "../flags.ts";
import { print, withProgress } from "../output.ts";
import { EXIT, type Subcommand } from "../subcommand.ts";

interface Flags extends ProjectFlags, RuleFlags, TimingNames {
  success?: string;
  user?: string;
  variant?: string;
  event?: string;
  control?: string;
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
    const { success, user, variant, event, control, time, exposure, exposedAt, session } = flags;
    const { runExperiment } = await import("../../experiment/experiment.ts");
    const { designLines, experimentLines } = await import("../experiment/lines.ts");

    const reviewer = ({ design }: Survey) => {
      if (flags.reviewer !== undefined || !Deno.stdin.isTerminal()) return flags.reviewer;
      print(Deno.stderr, joinLines(["", ...designLines(design)]));
      return prompt("To approve this, type your name for the record:") ?? undefined;
    };
    const question = {
      table,
      success,
      user,
      variant,
      event,
      control,
      time,
      exposure,
      exposedAt,
      ...rules,
    };
    const outcome = await withProgress((onEvent) =>
      runExperiment(question, { ...options, session, reviewer, onEvent })
    );
    print(Deno.stdout, joinLines(experimentLines(outcome, viewOf(flags, Deno.stdout))));
    return outcome.result.release?.released ? EXIT.passed : EXIT.failed;
  },
};
