/** How far the last run still holds, for every page that shows a session's state. */

import type { Overview, SessionStanding } from "../../../overview/overview.ts";
import type { Label } from "../../../report/html/wording.ts";

export const STATES: Record<SessionStanding["state"], Label> = {
  awaiting_review: { text: "Awaiting review", tone: "caution" },
  held: { text: "Held", tone: "bad" },
  unchecked: { text: "Not checked", tone: "plain" },
  released: { text: "Released", tone: "good" },
  no_draft: { text: "No draft", tone: "plain" },
};

/** A draft that was released on live data may be held by now. */
export function labelOf(state: SessionStanding["state"], { last_run }: Overview): Label {
  const isPast = state === "released" && last_run?.caveats.includes("live");
  return isPast ? { text: "Released then", tone: "caution" } : STATES[state];
}

/** The last run was not of these files, variables and data. */
export function isOutdated({ last_run }: Overview): boolean {
  const caveats = last_run?.caveats ?? [];
  return caveats.includes("changed") || caveats.includes("other_inputs");
}
