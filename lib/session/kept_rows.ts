/** The limit on the rows of all the steps of a run, which are held and saved as one JSON text. */

import { Buffer } from "node:buffer";
import { excess, LIMITS } from "../core/limits.ts";
import type { StepOutcome } from "./run_query.ts";

export class KeptRows {
  #bytes = 0;

  /** The outcome as it is, or a failure if there is no room for its rows. */
  admit(outcome: StepOutcome): StepOutcome {
    let found = this.#bytes;
    for (const row of outcome.rows ?? []) {
      if ((found += Buffer.byteLength(JSON.stringify(row))) <= LIMITS.keptRows.most) continue;
      const size = { of: "with this step, the run", found, isPartial: true };
      const { message: detail, hint } = excess(LIMITS.keptRows, size);
      const { passed: _, ...unjudged } = outcome;
      const emptied = { columns: [], rows: null, result_sha256: null };
      return { ...unjudged, ...emptied, status: "failed", detail, hint };
    }
    this.#bytes = found;
    return outcome;
  }
}
