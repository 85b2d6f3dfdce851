/** Every session, as a way to its draft. */

import type { SessionStanding } from "../../../overview/overview.ts";
import { counted } from "../../../core/wording.ts";
import { Badge } from "../../../report/html/components/badge.tsx";
import { type Context, href } from "../../context.ts";
import { ACTIONS } from "../../desk/desk.ts";
import { Empty } from "../components/empty.tsx";
import { Heading } from "../components/heading.tsx";
import { Problems } from "../components/problems.tsx";
import { labelOf } from "../overview/states.ts";
import { page } from "../shell.tsx";

export async function draftList(c: Context) {
  const standing = await c.var.desk.act(ACTIONS, "overview", {});
  const { sessions, problems } = standing;
  return page(
    c,
    { title: "Drafts", style: "draft.css" },
    <>
      <Heading
        title="Drafts"
        lead="Open one to check it now, correct it, sign it and release it."
      />
      <Problems problems={problems} />
      {sessions.length + problems.length === 0 && (
        <Empty title="No drafts yet">
          <a href={href(c, "/ask")}>Ask a question</a>, or write{" "}
          <code>sessions/NAME/draft.md</code>.
        </Empty>
      )}
      <ul class="drafts">
        {sessions.map((session) => (
          <li>
            <a href={href(c, `/drafts/${encodeURIComponent(session.name)}`)}>{session.name}</a>
            <Badge
              label={session.problems.length > 0
                ? { text: "Cannot be read", tone: "bad" }
                : labelOf(session.state, standing)}
            />
            <span class="muted">{gistOf(session)}</span>
          </li>
        ))}
      </ul>
    </>,
  );
}

function gistOf({ problems: [problem], pending, reasons }: SessionStanding): string {
  if (problem) return problem.message;
  if (pending.length > 0) return `${counted(pending.length, "step")} to decide`;
  return reasons.length > 0 ? `Not ready to send, for ${counted(reasons.length, "reason")}` : "";
}
