/** All of a draft's page that follows from what is typed. The script swaps each slot as a whole. */

import { raw } from "hono/html";
import { type Edit, isSameEdit, type SavedDraft } from "../../../drafts/files.ts";
import type { Verdicts } from "../../../drafts/judge.ts";
import type { OpenDraft } from "../../../drafts/open.ts";
import { digestOf, type ListedRelease, listReleases } from "../../../release/list.ts";
import { Decision } from "../../../report/html/components/decision.tsx";
import { isUnbound } from "../../../session/approvals.ts";
import { type Context, href } from "../../context.ts";
import { inWorker } from "../../drafts/judging.ts";
import { Empty } from "../components/empty.tsx";
import { Problems } from "../components/problems.tsx";
import { Findings } from "./findings.tsx";
import { Release, Sign, Unbound, Unsaved } from "./finish.tsx";

type Typed = Edit & { version: string; cite?: boolean };

export async function panels(
  c: Context,
  { folder, open, typed }: { folder: string; open: OpenDraft; typed: Typed },
) {
  const { name, saved, replay } = open;
  const verdicts = await inWorker("judgeEdit", open, typed);
  const { result } = verdicts;
  const releases = listReleases(folder);
  const isOvertaken = typed.version !== saved.version;
  const diff = isOvertaken && !isSameEdit(saved, typed) &&
    await inWorker("overwritten", saved, typed);
  const preview = result?.text && replay && await inWorker("drawPreview", result, replay.run);
  return (
    <div
      id="panels"
      data-saved={isOvertaken ? JSON.stringify(saved) : undefined}
      data-uncited={result?.uncited.length ? "" : undefined}
    >
      <div data-slot="conflict">{diff && <Conflict saved={saved} diff={diff} />}</div>
      <div data-slot="standing" tabindex={-1}>
        <Standing c={c} open={open} verdicts={verdicts} releases={releases} />
        {result?.release?.expected && (
          <p class="muted">
            This draft is kept as a test: its checks file lists the reasons that hold it, under{" "}
            <code>expect</code>. If they change, <code>tieout check</code>{" "}
            fails until that does too.
          </p>
        )}
      </div>
      <div data-slot="releases">
        {releases.length > 0 && <Releases c={c} name={name} releases={releases} />}
      </div>
      <div data-slot="preview">{preview && raw(preview)}</div>
    </div>
  );
}

function Standing(
  { c, open: { saved, replay }, verdicts, releases }: {
    c: Context;
    open: OpenDraft;
    verdicts: Verdicts;
    releases: ListedRelease[];
  },
) {
  const { result: session, fixes, problems, is_saved } = verdicts;
  if (!replay || !session) {
    return (
      <>
        <Problems problems={problems} />
        {!replay && <p class="muted">Verdicts come once the saved session can be run.</p>}
      </>
    );
  }
  const { run, signature } = replay;
  if (session.frozen) return <Decision scope={{ id: "draft", session, run, charts: new Map() }} />;
  if (!session.release || !session.draft) {
    return (
      <Empty title="No draft yet">
        Write one here. To save it as {saved.files.text}, first end the plan with a recommend step.
      </Empty>
    );
  }

  const last = session.steps.at(-1);
  const awaitsSignature = is_saved && signature && last &&
    (last.status === "rejected" || last.status === "halted" && signature.pending !== undefined);
  const next = awaitsSignature ? "recommend_step" : "unsaved";
  const reasons = (session.held_by ?? []).filter(({ code }) => code !== next).map(({ text }) =>
    text
  );
  if (reasons.length > 0) {
    const isHalted = session.steps.some(({ kind, status }) =>
      kind !== "recommend" && status === "halted"
    );
    const review = isHalted ? href(c, "/review") : undefined;
    return <Findings {...{ session, run, reasons, fixes, review }} />;
  }
  if (session.release.released) {
    if (session.steps.some(({ approval }) => isUnbound(approval))) {
      return <Unbound review={href(c, `/review/${encodeURIComponent(session.name)}`)} />;
    }
    return <Release session={session} digest={digestOf(session)} releases={releases} />;
  }
  if (!awaitsSignature) return <Unsaved session={session} />;
  return <Sign c={c} session={session} item={signature} />;
}

function Conflict({ saved, diff }: { saved: SavedDraft; diff: string }) {
  const TONES: Record<string, string> = { "+": "good", "-": "bad" };
  const lines = diff.trimEnd().split("\n").filter((line) => !line.startsWith("\\"));
  return (
    <section class="decision caution">
      <p>
        <strong>Changed meanwhile</strong>{" "}
        Someone else has saved this draft. To keep their change, make it in your text too.
      </p>
      <pre class="conflict" tabindex={0} role="group" aria-label={`Changes to ${saved.files.text}`}>
        {lines.map((line) => <span class={TONES[line.charAt(0)]}>{line}</span>)}
      </pre>
      <p class="actions">
        <button type="button" class="button" data-choose="mine">Save mine over theirs</button>
        <button type="button" class="button" data-choose="theirs">Use theirs</button>
      </p>
    </section>
  );
}

function Releases({ c, name, releases }: { c: Context; name: string; releases: ListedRelease[] }) {
  const linkTo = (...parts: string[]) =>
    href(c, `/api/sessions/${[name, "releases", ...parts].map(encodeURIComponent).join("/")}`);
  return (
    <dl class="releases" aria-label="Releases">
      {releases.map(({ label, files }) => (
        <>
          <dt>Release {label}</dt>
          <dd>
            {files.map((file) => <a href={linkTo(label, file)}>{file}</a>)}
            {files.length === 0 && "Its receipt is damaged."}
          </dd>
        </>
      ))}
    </dl>
  );
}
