/// <reference lib="dom" />
/** Keeps one question's reply up to date, and resumes the question once it is reviewed. */

import type { AgentMessage } from "../../worker/service.ts";
import type { QuestionState } from "../jobs.ts";
import type { Binding } from "../pages/review_card.tsx";
import { follow, Refused, send } from "./requests.ts";
import { attempt, find, markup, showRefusal } from "./dom.ts";

type Status = QuestionState["status"];

/** How often a question that awaits review looks for decisions that were made elsewhere. */
const POLL_MS = 2_000;

/** For a screen reader, which is not told of the reply itself. */
const ANNOUNCEMENTS: Partial<Record<Status, string>> = {
  awaiting_review: "Awaiting review",
  released: "The answer is ready",
  held: "The answer is held",
  declined: "The question was declined",
  budget_spent: "The budget is spent",
  stopped: "Stopped",
};

export class Turn {
  readonly #root: HTMLElement;
  readonly #name: string;
  #wakeUp = Promise.withResolvers<"resume" | "look">();
  #refreshing: Promise<unknown> = Promise.resolve();

  constructor(root: HTMLElement) {
    this.#root = root;
    this.#name = encodeURIComponent(root.dataset.session!);
    root.addEventListener("decided", () => this.#wakeUp.resolve("look"));
    root.addEventListener("click", ({ target }) => {
      const button = (target as Element).closest<HTMLElement>("[data-do]");
      const action = button?.dataset.do;
      if (action === "resume") this.#wakeUp.resolve("resume");
      if (action === "retry") this.#wakeUp.resolve("look");
      if (action === "play") play(find(".replay", root));
      if (action === "stop") {
        const stop = async () => void await send(this.#agents, { method: "DELETE" });
        attempt(stop, { button: button!, alert: find(".trouble", root) });
      }
    });
  }

  /** Goes on for as long as the page is open. */
  async watch(): Promise<never> {
    const retry = find("[data-do=retry]", this.#root);
    const trouble = find(".trouble", this.#root);
    while (true) {
      retry.hidden = true;
      trouble.replaceChildren();
      this.#say("Checking against the data as it is now", { isBusy: true });
      await this.#poll().catch((error) => showRefusal(trouble, error));
      this.#say("");
      retry.hidden = false;
      await this.#nextAction();
    }
  }

  get #agents(): string {
    return `/api/sessions/${this.#name}/agents`;
  }

  async #poll(): Promise<never> {
    for (let status = await this.#refresh();;) {
      let isResuming = status === "reviewed";
      if (!isResuming && status !== "working") {
        this.#say(ANNOUNCEMENTS[status]!);
        const isPolling = status === "awaiting_review";
        isResuming = await this.#nextAction(isPolling ? POLL_MS : undefined) === "resume";
      }
      const isWorking = isResuming || status === "working";
      if (isWorking) await this.#followAgents(isResuming ? "POST" : "GET");
      status = await this.#refresh({ ifChanged: !isWorking });
    }
  }

  async #nextAction(pollMs?: number): Promise<"resume" | "look"> {
    const timer = pollMs && setTimeout(this.#wakeUp.resolve, pollMs, "look");
    const action = await this.#wakeUp.promise;
    clearTimeout(timer);
    this.#wakeUp = Promise.withResolvers();
    return action;
  }

  async #followAgents(method: string): Promise<void> {
    const stop = find("[data-do=stop]", this.#root);
    this.#root.querySelector("[data-do=resume]")?.closest(".decision")?.remove();
    this.#say("The agents are at work", { isBusy: true });
    stop.hidden = false;
    const onEvent = ({ agent, step, message }: AgentMessage) => {
      this.#say(`${[agent, step].filter(Boolean).join(" ")}: ${message}`, { isBusy: true });
      // The refresh that follows the work reports any refusal.
      this.#refresh({ ifChanged: true }).catch(() => {});
    };
    await follow(this.#agents, { method, onEvent }).catch((error) => {
      // The reply shows why the work failed. A refusal of the request itself would only repeat.
      if (!(error instanceof Refused) || error.status !== 0) throw error;
    }).finally(() => stop.hidden = true);
    this.#say("Checking", { isBusy: true });
  }

  /** One at a time, so that an older reply never replaces a newer. */
  #refresh({ ifChanged = false } = {}): Promise<Status> {
    const reply = find(".reply", this.#root);
    const shown = () => reply.querySelector<HTMLElement>("[data-status]")?.dataset ?? {};
    const refresh = async () => {
      const unless = ifChanged ? shown().version ?? "" : "";
      const fresh = await markup(`/ask/${this.#name}/reply?unless=${unless}`);
      if (fresh.hasChildNodes()) replaceReply(reply, fresh);
      return shown().status as Status;
    };
    return this.#refreshing = this.#refreshing.then(refresh, refresh);
  }

  #say(text: string, { isBusy = false } = {}): void {
    const line = find(".progress [role=status]", this.#root);
    if (line.textContent !== text) line.textContent = text;
    line.className = isBusy ? "working" : "unseen";
  }
}

// What the browser does to a reply that the server has rendered.

const PLAYBACK_MS = 700;

const players = new WeakMap<Element, ReturnType<typeof setInterval>>();

/**
 * Keeps the folds as the reader left them, and each card that still needs a decision. So a step that
 * has changed never replaces the one that the reviewer is about to approve.
 */
function replaceReply(reply: HTMLElement, fresh: DocumentFragment): void {
  const focused = reply.contains(document.activeElement) ? document.activeElement : null;
  const [cards, folds] = [cardsIn(reply), foldsIn(reply)];
  for (const [step, card] of cardsIn(fresh)) card.replaceWith(cards.get(step) ?? card);
  for (const [title, fold] of foldsIn(fresh)) fold.open ||= folds.get(title)?.open ?? false;
  reply.replaceChildren(fresh);
  if (!focused) return;
  reply.tabIndex = -1;
  const next = focused.isConnected ? focused : cardsIn(reply).values().next().value ?? reply;
  (next as HTMLElement).focus({ preventScroll: true });
}

/** Shows a list's items again, one by one. */
function play(list: Element): void {
  clearInterval(players.get(list));
  const waiting = [...list.children].slice(1) as HTMLElement[];
  for (const item of waiting) item.hidden = true;
  const player = setInterval(() => {
    const item = waiting.shift();
    if (!item) return clearInterval(player);
    item.hidden = false;
    list.scrollTop = list.scrollHeight;
  }, PLAYBACK_MS);
  players.set(list, player);
}

function cardsIn(within: ParentNode): Map<string, HTMLElement> {
  const cards = [...within.querySelectorAll<HTMLElement>("review-card[data-pending]")];
  return new Map(cards.map((card) => [(JSON.parse(card.dataset.binding!) as Binding).step, card]));
}

function foldsIn(within: ParentNode): Map<string | null, HTMLDetailsElement> {
  const folds = [...within.querySelectorAll<HTMLDetailsElement>(".fold")];
  return new Map(folds.map((fold) => [find("summary b", fold).textContent, fold]));
}
