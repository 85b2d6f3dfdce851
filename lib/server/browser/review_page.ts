/// <reference lib="dom" />
/** Counts down the queue, and leads from each decision to the next step and at last to a run. */

import { href, send } from "./requests.ts";
import { attempt, counted, find } from "./dom.ts";
import "./review_card.ts";

const done = find("#done");
const button = find("button", done);

document.addEventListener("decided", ({ target }) => {
  const pending = [...document.querySelectorAll<HTMLElement>("review-card[data-pending]")];
  find("#remaining").textContent = counted(pending.length, "step");
  done.hidden = pending.length > 0;
  const follows = (card: Node) =>
    (target as Node).compareDocumentPosition(card) & Node.DOCUMENT_POSITION_FOLLOWING;
  (pending.find(follows) ?? pending[0] ?? button).focus();
});

button.addEventListener("click", () =>
  attempt(async () => {
    await send("/api/run", { body: {} });
    location.assign(href("/"));
  }, { button, alert: find("[role=alert]", done) }));
