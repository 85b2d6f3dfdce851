import type { ReviewItem } from "../../../review/review.ts";

/**
 * The controls of a review card. They are in no `form`, so that Enter in a field decides nothing.
 * `reviewer` is absent for the general token, which has to give a name.
 */
export function DecisionForm({ item, reviewer }: { item: ReviewItem; reviewer?: string }) {
  const { kind, text, before, last, pending, preview, filled } = item;
  const isRefused = preview !== undefined && preview.status !== "ok";
  const approval = kind === "recommend"
    ? "Sign and approve"
    : last?.edited_sql
    ? "Approve as proposed"
    : "Approve";
  return (
    <fieldset aria-label="Your decision">
      {kind === "query" && (
        <div class="editor subject" hidden>
          <label class="field">
            Your SQL, to run in place of the proposal
            {/* A browser drops the first line break. */}
            <textarea class="code" name="sql" spellcheck={false} autocomplete="off">
              {`\n${before === undefined && last?.edited_sql || text}`}
            </textarea>
          </label>
          <div class="second-opinion" aria-live="polite"></div>
        </div>
      )}
      <div class="signing">
        <label class="field">
          Note (a rejection needs one)
          <input name="note" maxlength={10_000} autocomplete="off" />
        </label>
        {reviewer === undefined && (
          <label class="field">
            Your name
            <input name="reviewer" maxlength={200} autocomplete="off" />
          </label>
        )}
        <div class="actions">
          <button
            type="button"
            class={pending && !isRefused ? "button primary" : "button"}
            name="approve"
            disabled={filled && filled.missing.length > 0}
          >
            {approval}
          </button>
          {filled && filled.figures.length > 0 && (
            <button type="button" class="button" name="wording">Sign the wording only</button>
          )}
          {kind === "query" && (
            <>
              <button type="button" class="button" name="open">Edit</button>
              <button type="button" class="button primary" name="edit" hidden>
                Approve my edit
              </button>
              <button type="button" class="button" name="discard" hidden>Discard my edit</button>
            </>
          )}
          <button type="button" class="button bad" name="reject">Reject</button>
        </div>
      </div>
    </fieldset>
  );
}
