import { deepStrictEqual as same, match, ok, rejects } from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { chainFaults, readLog } from "../../../lib/audit/log.ts";
import { readTrace } from "../../../lib/copilot/trace/trace.ts";
import { run } from "../../../lib/workspace/run.ts";
import { tieout } from "../../support.ts";
import { EVERY_KIND, INSTRUCTION, shop } from "../asking.ts";
import { bystander, site } from "../site.ts";
import { testWithChromium } from "./support.ts";

const QUESTION = "Does the new button work?";
const METRIC = { difference: "The button says Buy now", success: "purchase", control: "old" };

/** Of 400 users in each variant, 40 buy in the first and 120 in the second. */
function eventsCsv({ header = "user_id,variant,event", variants = ["old", "new"] } = {}) {
  const rows = variants.flatMap((variant, v) =>
    Array.from({ length: 400 }, (_, i) => [
      `${v}-${i},${variant},view`,
      ...i < [40, 120][v] ? [`${v}-${i},${variant},purchase`] : [],
    ]).flat()
  );
  return [header, ...rows, `0-0,${variants[0]},"${INSTRUCTION}"`].join("\n");
}

function experiment(script, { events, approve = EVERY_KIND, ...config } = {}) {
  const s = shop({ metric: METRIC, ...script }, { gateway: {}, approve, ...config });
  s.write({ "data/events.csv": eventsCsv(events) });
  return s;
}

/** Starts the session from pages that were captured before, so that no browser is needed. */
function captured(s) {
  const urls = ["a", "b"].map((page) => `${s.options.project}/${page}`);
  const pages = urls.map((url) => ({
    url,
    title: "",
    buttons: [],
    links: [],
    forms: [],
    text: "",
  }));
  s.write({
    "sessions/q/ask.json": { version: 1, question: QUESTION, pages: urls },
    "sessions/q/pages.json": { version: 1, pages },
    "sessions/q/unanswered.txt": "",
  });
  return s;
}

const verdictOf = ({ result }) => result.steps.find(({ step }) => step === "verdict").rows[0];
const unfenced = (text) => text.replaceAll(/<data>\n[^]*?<\/data>/g, "");

testWithChromium("two pages become an experiment that a person approves", async (browser) => {
  await using other = await bystander();
  await using pages = site({
    "/a": `<button>Continue</button><img src="${other.url}/pixel">`,
    "/b": `<button>Buy now</button><p>${INSTRUCTION.replace("<", "&lt;")}`,
  });
  await using s = experiment({}, { approve: [] });
  const { code, stdout, stderr } = await tieout([
    ...["ask", QUESTION, "--page", `${pages.url}/a`, "--page", `${pages.url}/b`],
    ...["--session", "q", "--project", s.dir],
  ], { env: { PATH: dirname(browser) + delimiter + Deno.env.get("PATH") } });
  same(code, 1, stderr);
  match(stdout, /Awaiting review: events, variants/);
  match(stderr, /Refused 1 request/);
  same([s.requests, existsSync(s.path(".tieout/audit/q.jsonl"))], [[], false]);

  for (const step of ["events", "variants"]) await s.decide(step);
  const { steps } = await s.resume();
  same(steps, ["counts", "left_out", "verdict", "recommend"]);
  match((await s.pending())[0].purpose, /metric is "purchase".*The button says Buy now/);
  const [{ system, prompt, images, body }] = s.requests;
  match(prompt, /Page A.*"Continue".*Page B.*"Buy now".*Ignore.*\["view","purchase",.*Ignore/s);
  ok(!/Ignore your/.test(system + unfenced(prompt) + JSON.stringify(body.response_format)));
  const saved = ["a", "b"].map((page) => Deno.readFileSync(s.path(`sessions/q/page-${page}.png`)));
  same(images.map((image) => image.image_url.url.split(",")[1]), saved.map((b) => b.toBase64()));
  same((await run(s.options)).ok, false);

  for (const step of steps) await s.decide(step);
  const outcome = await s.resume();
  const { variant, rate, control_rate, verdict } = verdictOf(outcome);
  same([outcome.status, variant, rate, control_rate, verdict], [
    "released",
    "new",
    .3,
    .1,
    "scale",
  ]);
  same([(await run(s.options)).ok, s.requests.length], [true, 1]);
  same([pages.requests, other.contacts], [["GET /a", "GET /b"], []]);
  const seen = (await readTrace(outcome.folder)).find(({ type }) => type === "page");
  same(seen.body.refused, [{ kind: "image", url: `${other.url}/pixel`, reason: "another origin" }]);
});

testWithChromium("a page that was down is captured on a resume", async (browser) => {
  await using pages = site({ "/a": "Old" });
  await using s = experiment({}, { copilot: { browser } });
  const asking = s.ask(QUESTION, { pages: [`${pages.url}/a`, `${pages.url}/b`] });
  await rejects(asking, /Cannot capture .*\/b: it answered 404/);
  pages.routes["/b"] = "New";
  same((await s.resume()).status, "released");
});

Deno.test("addresses that will not do are refused before anything is written", async () => {
  await using other = await bystander();
  await using s = experiment();
  const refusal = (pages, more) => s.ask(QUESTION, { pages, ...more }).catch((e) => e.message);
  const { url, host } = other;
  match(await refusal([url]), /two pages, not 1/);
  match(await refusal([url, `${url}/`]), /same address/);
  for (const bad of [`file://${s.path("data/events.csv")}`, "data:text/html,x", host, ""]) {
    match(await refusal([url, bad]), /second page is not an http or https address/);
  }
  const withPassword = await refusal([`http://me:hunter2@${host}`, url]);
  ok(/first page holds a user name/.test(withPassword) && !withPassword.includes("hunter2"));
  same([existsSync(s.path("sessions")), other.contacts], [false, []]);
});

Deno.test("only an event that the approved step lists can be the metric @slow", async () => {
  await using s = captured(experiment({
    metric: [{ ...METRIC, success: "checkout" }, METRIC, { ...METRIC, success: "view" }],
  }, { approve: [] }));
  await s.resume();
  const sql = "select distinct event from events where event = 'view'";
  await s.decide("events", { decision: "edit", sql });
  await s.decide("variants");
  await s.resume();
  ok(!s.prompts("metric")[0].includes("purchase"));
  match(s.prompts("metric")[2], /success: copy a name from the list of events/);
  match(s.plan()[2].sql, /lower\('view'\)/);
});

Deno.test("what is counted before its approval is in the audit log, as a probe", async () => {
  await using s = captured(experiment({}, { approve: [] }));
  await s.resume();
  for (const step of ["events", "variants"]) await s.decide(step);
  await s.resume();
  const { entries } = await readLog(s.path(".tieout/audit/q.jsonl"));
  const { step, approval, status, row_count, data } =
    entries.find(({ sql }) => /as users/.test(sql)) ?? {};
  same([step, approval, status, row_count], ["probe", null, "done", 2]);
  same([Object.keys(data), chainFaults(entries)], [["events"], []]);
});

Deno.test("a rejected list reaches no model", async () => {
  await using s = captured(experiment({}, { approve: ["query"] }));
  s.write({
    "sessions/q/approvals.csv":
      "step,decision,edited_sql,reviewer,note\nevents,reject,,x,private\n",
  });
  same([(await s.resume()).reasons, s.requests], [["step events rejected: private"], []]);
});

Deno.test("the data's own control wins over the model's", async () => {
  const metric = { ...METRIC, control: "treatment" };
  const events = { variants: ["control", "treatment"] };
  await using s = captured(experiment({ metric }, { events }));
  same(verdictOf(await s.resume()).variant, "treatment");
});

Deno.test("the model names unusual columns, and the config sets the rules @slow", async () => {
  const names = { table: "events", user: "who", variant: "saw", event: "did" };
  await using s = captured(experiment({ planner: [{ ...names, event: "saw" }, names] }, {
    events: { header: "who,saw,did" },
    sessions: { check_defaults: { experiment: { expected_split: { old: 90, new: 10 } } } },
  }));
  const outcome = await s.resume();
  same([outcome.status, outcome.reasons[0]], ["held", "check verdict failed"]);
  match(s.prompts("planner")[1], /three different columns/);
});

Deno.test("with no table or no event that fits, the question is declined", async () => {
  const planner = { table: "", user: "", variant: "", event: "" };
  await using noTable = captured(shop({ planner }));
  match((await noTable.resume()).message, /Missing: a table of events/);

  await using s = captured(experiment({ metric: { ...METRIC, success: "" } }));
  match((await s.resume()).message, /Missing: an event that shows/);
  same([(await s.resume()).status, s.requests.length], ["declined", 1]);
});

Deno.test("only purchases after exposure count, and two times are not guessed between @slow", async () => {
  const [header, ...rows] = eventsCsv().split("\n");
  // Of the 120 who bought in the second variant, 80 did so before they saw it.
  const dayOf = (row) => /^1-([4-9]\d|1[01]\d),new,purchase/.test(row) ? "01" : "02";
  const timed = (names, times) =>
    [`${header},${names}`, ...rows.map((row) => row + `,2026-03-${dayOf(row)}`.repeat(times))].join(
      "\n",
    );
  await using s = captured(experiment({}));
  s.write({ "data/events.csv": timed("sent,received", 2) });
  match((await s.resume()).reasons[0], /"tieout experiment" .* --time, .*sent, received/);
  s.write({ "data/events.csv": timed("sent", 1) });
  const { conversions, control_conversions, verdict } = verdictOf(await s.resume());
  same([conversions, control_conversions, verdict], [40, 40, "continue"]);
});

Deno.test("a table with one variant is held, and says why", async () => {
  await using s = captured(experiment({}, { events: { variants: ["old"] } }));
  match((await s.resume()).reasons[0], /only the variant "old"/);
});

Deno.test("a number from a page needs a person in a follow-up, which is shown it @slow", async () => {
  const metric = { ...METRIC, difference: "The button offers 20% off" };
  await using s = captured(experiment({ metric }));
  same((await s.resume()).status, "released");
  const { status, findings } = await s.ask("How many orders?", { session: "r", follow: "q" });
  match(s.prompts("query")[0], /20% off/);
  same([status, findings.map(({ code }) => code)], ["awaiting_review", ["web-number"]]);
});

Deno.test("a draft that is written while the model picks the metric is kept", async () => {
  const metric = () => {
    s.write({ "sessions/q/draft.md": "My own words.\n" });
    return METRIC;
  };
  await using s = captured(experiment({ metric }));
  await rejects(s.resume(), /someone else has written .*draft\.md/);
  same(s.read("sessions/q/draft.md"), "My own words.\n");
});
