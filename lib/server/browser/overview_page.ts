/// <reference lib="dom" />
/** Starts or joins a run, shows its progress, and then the project as the run left it. */

import type { RunEvent, RunResult } from "../../core/result.ts";
import { follow, Refused } from "./requests.ts";
import { attempt, counted, element, find, markup } from "./dom.ts";

const MOST_LINES = 200;

const TONES: Record<string, string> = {
  pass: "good",
  done: "good",
  fail: "bad",
  error: "bad",
  halted: "bad",
  blocked: "bad",
  failed: "bad",
};

const button = find("#run");
const progress = find("#progress");
const status = find("[role=status]", progress);
const log = find("ol", progress);

async function run(method: "GET" | "POST"): Promise<void> {
  if (button.ariaBusy) return;
  delete button.dataset.running;
  await attempt(async () => {
    const counts = { table: 0, check: 0, step: 0 };
    find("h1").textContent = "A run is under way";
    document.querySelector(".heading p")?.remove();
    status.textContent = "Loading the project";
    log.replaceChildren();
    progress.hidden = false;
    find("#summary").inert = true;
    const refusal = await follow<RunEvent, RunResult>("/api/run", {
      method,
      onEvent: (event) => show(event, counts),
    }).then(() => undefined, (error) => error);
    progress.hidden = true;
    find("#summary").inert = false;
    // This remains if the server has gone.
    if (refusal) find("h1").textContent = "The run did not finish";
    await refresh();
    // The run that was to be joined has ended, or the page lists the same problems.
    const isShown = refusal instanceof Refused &&
      (refusal.status === 404 || document.querySelector("#summary > .problem"));
    if (refusal && !isShown) throw refusal;
  }, { button, alert: find("#refusal") });
  // Someone has started the next one.
  if ("running" in button.dataset) await run("GET");
}

function show(event: RunEvent, counts: Record<"table" | "check" | "step", number>): void {
  if (event.type === "loading") {
    status.textContent = `Loading ${event.source}, for ${Math.round(event.seconds)} s so far`;
  } else if ("message" in event) {
    if (event.type === "waiting") status.textContent = event.message;
    else addLine("warn", event.message);
  } else {
    counts[event.type]++;
    const { table, check, step } = counts;
    status.textContent = `So far: ${counted(table, "table")}, ${counted(check, "test")}, ` +
      counted(step, "step");
    if (event.type === "table") addLine(event.table.status, event.table.name);
    else if (event.type === "check") addLine(event.check.status, event.check.id);
    else {
      const { passed, status, step } = event.step;
      addLine(passed === false ? "fail" : status, `${event.session} ${step}`);
    }
  }
}

function addLine(outcome: string, subject: string): void {
  const className = `badge ${TONES[outcome] ?? "caution"}`;
  log.append(element("li", {}, element("span", { className }, outcome.replace("_", " ")), subject));
  if (log.children.length > MOST_LINES) log.firstElementChild?.remove();
  log.scrollTop = log.scrollHeight;
}

async function refresh(): Promise<void> {
  const fresh = await markup("/");
  for (const part of [".heading > :first-child", "#summary"]) {
    find(part).replaceWith(find(part, fresh));
  }
  const { textContent, dataset } = find("#run", fresh);
  button.textContent = textContent;
  Object.assign(button.dataset, dataset);
  showLocalTime();
  // A screen reader then reads the outcome.
  Object.assign(find("h1"), { tabIndex: -1 }).focus();
}

function showLocalTime(): void {
  for (const time of document.querySelectorAll("time")) {
    const format = { dateStyle: "long", timeStyle: "short" } as const;
    time.textContent = `on ${new Date(time.dateTime).toLocaleString("en-GB", format)}`;
  }
}

showLocalTime();
button.addEventListener("click", () => run("POST"));
if ("running" in button.dataset) run("GET");
