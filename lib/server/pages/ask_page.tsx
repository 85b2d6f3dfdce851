/** The chat with the copilot. Each question is a session, so a page holds nothing of its own. */

import { Hono } from "hono";
import {
  type Question,
  readQuestion,
  traceWithoutPrompts,
  versionOf,
} from "../../copilot/ask_state.ts";
import type { Listed } from "../../copilot/status.ts";
import { Badge } from "../../report/html/components/elements.tsx";
import type { Label } from "../../report/html/labels.ts";
import { type Context, type Env, href, sessionFolder } from "../context.ts";
import { Refusal } from "../refusal.ts";
import { Models, Reply } from "./ask_reply.tsx";
import { Empty, Heading, page } from "./layout.tsx";

const FILES = { script: "ask_page.ts", style: "ask.css" } as const;
const LEAD = "Agents propose the queries. The answer shows its sources, and what was checked.";

const STATES: Record<Listed["state"], Label> = {
  awaiting_review: { text: "Awaiting review", tone: "caution" },
  declined: { text: "Declined", tone: "plain" },
  unfinished: { text: "Unfinished", tone: "plain" },
  released: { text: "Released at the last run", tone: "good" },
  held: { text: "Held at the last run", tone: "bad" },
  drafted: { text: "Has a draft", tone: "plain" },
};

export const askPages = new Hono<Env>();

askPages.get("/ask", async (c) => {
  const { model, examples, questions } = await c.var.worker.listQuestions();
  return page(
    c,
    { title: "Ask", ...FILES },
    <div class="chat">
      <Heading title="Ask" lead={LEAD} />
      <Composer />
      <div class="examples" role="group" aria-label="Example questions">
        {examples.map((example) => <button type="button" class="button">{example}</button>)}
      </div>
      <Models names={[model.name]} />
      <h2>Earlier questions</h2>
      {questions.length > 0
        ? <ul class="earlier">{questions.map((listed) => <Earlier {...listed} />)}</ul>
        : <Empty title="Nothing has been asked yet">Each question is kept as a session.</Empty>}
    </div>,
  );
});

askPages.get("/ask/:session", (c) => {
  const thread = threadTo(c, c.req.param("session"));
  const { session, question } = thread.at(-1)!;
  return page(
    c,
    { title: question ?? session, ...FILES },
    <div class="chat">
      <Heading title="Ask">
        <a class="button" href={href("/ask")}>New question</a>
      </Heading>
      {thread.map((asked) => <Turn asked={asked} isLast={asked.session === session} />)}
      <Composer follow={session} />
    </div>,
  );
});

// With `unless`, nothing if the session's files are still of that version.
askPages.get("/ask/:session/reply", async (c) => {
  const folder = sessionFolder(c, c.req.param("session"));
  const version = versionOf(folder);
  if (c.req.query("unless") === version) return c.body(null, 204);
  const state = await c.var.agents.stateOf(folder);
  const trace = await traceWithoutPrompts(folder);
  return c.html(<Reply {...{ state, trace, version }} />);
});

/** A question, after those that it follows and that are still there. */
function threadTo(c: Context, session: string): Question[] {
  const thread = [readQuestion(sessionFolder(c, session))];
  while (true) {
    const { follows } = thread[0]!;
    if (follows === null || thread.some((asked) => asked.session === follows)) return thread;
    try {
      thread.unshift(readQuestion(sessionFolder(c, follows)));
    } catch (error) {
      if (error instanceof Refusal) return thread;
      throw error;
    }
  }
}

function Earlier({ session, question, asked_at, state }: Listed) {
  return (
    <li>
      <a href={href(`/ask/${encodeURIComponent(session)}`)}>
        {question ?? `Experiment: ${session}`}
      </a>
      {asked_at && <time class="muted" datetime={asked_at}>{asked_at.slice(0, 10)}</time>}
      <Badge label={STATES[state]} />
    </li>
  );
}

/** A question, and the place of its reply, which `browser/ask_turn.ts` fills once it is open. */
function Turn({ asked, isLast }: { asked: Question; isLast: boolean }) {
  const { session, question, pages } = asked;
  return (
    <section class="turn" data-session={session} aria-label={question ?? session}>
      <div class="asked">
        <p>{question ?? `The session ${session}`}</p>
        {pages.map((address, i) => <p class="muted">{i === 0 ? "Control" : "New"}: {address}</p>)}
      </div>
      <details open={isLast}>
        <summary hidden={isLast}>Its reply</summary>
        <div class="reply" />
        <div class="trouble" role="alert" />
        <div class="progress actions">
          <p role="status" />
          <button type="button" class="button" data-do="stop" hidden>Stop</button>
          <button type="button" class="button" data-do="retry" hidden>Look again</button>
        </div>
      </details>
    </section>
  );
}

/** Where a question is typed. With `follow`, it builds on that session. */
function Composer({ follow }: { follow?: string }) {
  return (
    <form class="composer" data-follow={follow}>
      <label for="question">{follow ? "Ask a follow-up" : "Your question"}</label>
      <div>
        <textarea id="question" name="question" rows={2} required />
        <button type="submit" class="button primary">Ask</button>
      </div>
      {!follow && (
        <details>
          <summary>Ask about an A/B test of two pages</summary>
          <label class="field">
            The control's address <input type="url" name="page" placeholder="https://" />
          </label>
          <label class="field">
            The new page's address <input type="url" name="page" placeholder="https://" />
          </label>
        </details>
      )}
      <div role="alert" />
    </form>
  );
}
