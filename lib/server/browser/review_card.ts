/// <reference lib="dom" />
/**
 * Makes every `ReviewCard` of the page work, also one that is added later. A card that has recorded
 * a decision sends a `decided` event, which bubbles and has the record as its `detail`.
 */

import type { NewRecord } from "../../session/record.ts";
import type { Binding } from "../pages/components/review_card.tsx";
import { call, Refused } from "./api.ts";
import { attempt, find, markup, remember } from "./dom.ts";
import { SqlEditor } from "./sql_editor.ts";

const NAME = "reviewer";

const RECORDED = {
  approve: { text: "Approved", tone: "good" },
  wording: { text: "Wording approved", tone: "good" },
  edit: { text: "Edited and approved", tone: "good" },
  reject: { text: "Rejected", tone: "bad" },
};

/** The card of a step as it is now. Rejects with `Refused`. */
async function fetchCard(session: string, step: string): Promise<HTMLElement> {
  const query = new URLSearchParams({ step });
  return find("review-card", await markup(`/review/${encodeURIComponent(session)}?${query}`));
}

class ReviewCard extends HTMLElement {
  readonly #binding: Binding = JSON.parse(this.dataset.binding!);
  /** It leaves out the fingerprint, so that what was typed outlives a change of the step. */
  readonly #key = JSON.stringify([this.#binding.session, this.#binding.step]);
  readonly #note = find<HTMLInputElement>("[name=note]", this);
  readonly #reviewer = this.querySelector<HTMLInputElement>("[name=reviewer]");
  readonly #editor = this.querySelector(".editor") &&
    new SqlEditor(this, { session: this.#binding.session, key: `sql ${this.#key}` });

  constructor() {
    super();
    remember(this.#note, `note ${this.#key}`);
    if (this.#reviewer) shareName(this.#reviewer);
    for (const choice of ["approve", "wording", "edit", "reject"] as const) {
      this.#on(choice, () => this.#decide(choice));
    }
    this.#on("again", async () => (await this.#reload()).focus());
  }

  async #reload(): Promise<HTMLElement> {
    const card = await fetchCard(this.#binding.session, this.#binding.step);
    this.replaceWith(card);
    return card;
  }

  /** A draft is filled in from its steps, so it is shown anew once the last of them is decided. */
  async #fillDraft(): Promise<void> {
    const [draft, ...others] = [
      ...document.querySelectorAll<ReviewCard>("review-card[data-pending]"),
    ]
      .filter((card) => card.#binding.session === this.#binding.session);
    if (others.length === 0 && draft?.dataset.unfilled !== undefined) await draft.#reload();
  }

  #on(name: string, work: () => Promise<void>): void {
    const button = this.querySelector(`button[name=${name}]`);
    button?.addEventListener("click", ({ detail: clicks }: UIEventInit) => {
      // The second click of a double click may land on a card that has moved up, and is unread.
      if (clicks! > 1 || this.querySelector("button[aria-busy]")) return;
      attempt(work, { button, alert: find(".refusal", this) });
    });
  }

  async #decide(choice: keyof typeof RECORDED): Promise<void> {
    const wording_only = choice === "wording";
    const decision = wording_only ? "approve" : choice;
    const { session, step, fingerprint, last: supersedes } = this.#binding;
    const sql = decision === "edit" ? this.#editor?.sql : undefined;
    const typed = { sql, note: this.#note.value, reviewer: this.#reviewer?.value };
    const record = await call<NewRecord>(`/api/sessions/${encodeURIComponent(session)}/decisions`, {
      body: { step, decision, wording_only, fingerprint, supersedes, ...typed },
    }).catch((error) => {
      if (error instanceof Refused && error.status === 409) this.#outdate();
      throw error;
    });
    sessionStorage.removeItem(`note ${this.#key}`);
    this.#editor?.discard();
    const { text, tone } = RECORDED[choice];
    Object.assign(find(":scope > header .badge", this), {
      textContent: text,
      className: `badge ${tone}`,
    });
    find(".proposal", this).hidden = true;
    delete this.dataset.pending;
    this.#conclude(`Recorded under the name ${record.reviewer}.`, "Reopen");
    await this.#fillDraft().finally(() =>
      this.dispatchEvent(new CustomEvent("decided", { bubbles: true, detail: record }))
    );
  }

  /** The reviewer asks for the new version, so that it is never decided on in place of the old. */
  #outdate(): void {
    find(".signing .actions", this).hidden = true;
    this.#conclude("What you typed is kept.", "Show the step as it is now");
  }

  #conclude(status: string, offer: string): void {
    const footer = find(":scope > footer", this);
    footer.hidden = false;
    find("[role=status]", footer).textContent = status;
    find("button", footer).textContent = offer;
    find("button", footer).focus();
  }
}

/** A name is typed once, for every card and for the next visit. */
function shareName(field: HTMLInputElement): void {
  field.value = localStorage.getItem(NAME) ?? "";
  field.addEventListener("input", () => {
    localStorage.setItem(NAME, field.value);
    for (
      const other of document.querySelectorAll<HTMLInputElement>("review-card [name=reviewer]")
    ) {
      if (other !== field) other.value = field.value;
    }
  });
}

customElements.define("review-card", ReviewCard);
