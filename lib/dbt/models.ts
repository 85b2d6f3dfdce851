/** A model's settings, from any of dbt's layers, as tieout's. */

import { isRecord } from "../core/declared.ts";
import { Failure, type Place } from "../core/diagnostic.ts";
import { configure, DEFAULT_CONFIG, MATERIALIZATIONS } from "../project/model_config.ts";
import type { ModelFile } from "../project/tables.ts";
import { configCalls, type Settings, settle } from "./configs.ts";
import { type DbtNode, isEnabled } from "./nodes.ts";
import { attempt, type Reading, unsupported } from "./reading.ts";

/** The ways of storing an increment that come to replacing rows by their key, or adding them. */
const STRATEGIES = ["merge", "delete+insert", "append", "default"];

/** Undefined for a model that is disabled, with no say of its own in that. */
export function modelFile(model: DbtNode, reading: Reading): ModelFile | undefined {
  const { name, path, file, settings } = model;
  return attempt(reading, () => {
    const text = reading.files.read(path)?.text ?? "";
    if (!isEnabled(model) && !/\benabled["']?\s*[=:]/.test(text)) return;
    const start = { file, line: 1 };
    const own = { file, line: text.slice(0, text.search(/\bconfig\s*\(|$/)).split("\n").length };
    return {
      name,
      path,
      file,
      defaults: defaultsOf(translate(settings, { place: start, reading }), start),
      translateConfig(given) {
        const { layers, config } = configCalls(own);
        config(given);
        const { incremental_strategy } = settings;
        const all: Settings = {
          incremental_strategy,
          ...settle(layers, { kind: "models", reading }),
        };
        if (isRecord(all.contract) && all.contract.enforced) {
          const [what, instead] = ["a contract in config()", "Enforce it in the model's YAML."];
          unsupported({ feature: "contract", what, place: own, instead }, reading);
        }
        return translate(all, { place: own, reading });
      },
    };
  });
}

function translate(
  { incremental_strategy: strategy, contract: _, ...written }: Settings,
  { place, reading }: { place: Place; reading: Reading },
): Settings {
  const settings = { ...written };
  if (strategy === "append") settings.unique_key = null;
  if (strategy && !STRATEGIES.includes(String(strategy))) {
    const what = `the incremental strategy "${strategy}"`;
    unsupported({ feature: "incremental_strategy", what, place }, reading);
  }
  if (settings.materialized && !MATERIALIZATIONS.some((one) => one === settings.materialized)) {
    const what = `the materialization "${settings.materialized}"`;
    const instead = "It could be built as a table.";
    unsupported({ feature: String(settings.materialized), what, place, instead }, reading);
    settings.materialized = "table";
  }
  return settings;
}

function defaultsOf(settings: Settings, place: Place) {
  try {
    return configure({ ...DEFAULT_CONFIG, materialized: "view" }, settings);
  } catch (error) {
    throw error instanceof Failure ? new Failure({ ...error.problem, place }) : error;
  }
}
