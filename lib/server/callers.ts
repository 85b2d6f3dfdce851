/** Who may call, and under what name their decisions are recorded. */

import { randomBytes, timingSafeEqual } from "node:crypto";
import { type Diagnostic, ProjectError } from "../core/diagnostic.ts";
import { sha256 } from "../core/hash.ts";
import type { Approval } from "../core/result.ts";
import type { ProjectService } from "../worker/service.ts";
import type { Caller, Context } from "./context.ts";
import { Refusal } from "./refusal.ts";

/** Long enough not to be guessed, and unchanged by a URL, a header or a terminal. */
const VALID_TOKEN = /^[\w.~+/=-]{16,}$/;

/** The general caller, the config's reviewers, then `names`. Throws a `ProjectError`. */
export async function issueTokens(names: string[], worker: ProjectService): Promise<Caller[]> {
  const problems: Diagnostic[] = [];
  const callers: Caller[] = [{ token: newToken() }];
  for (const { name, token_env, place } of await worker.reviewers()) {
    const token = Deno.env.get(token_env)?.trim() ?? "";
    const fault = tokenFault(token, callers);
    if (fault) {
      problems.push({
        code: "invalid-token",
        message: `The token of "${name}" is in ${token_env}, which ${fault}`,
        place,
        hint: "Give each reviewer 16 or more random letters and digits, as from: " +
          "openssl rand -hex 16",
      });
    }
    callers.push({ token, reviewer: name.trim() });
  }
  callers.push(...names.map((name) => ({ token: newToken(), reviewer: name.trim() })));
  problems.push(...nameFaults(callers.flatMap(({ reviewer }) => reviewer ?? [])));
  if (problems.length > 0) throw new ProjectError(problems);
  return callers;
}

export function findCaller(token: string, callers: readonly Caller[]): Caller | undefined {
  const digest = (text: string) => new TextEncoder().encode(sha256(text));
  const given = digest(token);
  return callers.find((caller) => timingSafeEqual(digest(caller.token), given));
}

/** Who a decision is recorded under. `claimed` counts only with the general token. */
export function signerOf(
  c: Context,
  claimed = "",
): Required<Pick<Approval, "reviewer" | "signed_with">> {
  const { reviewer } = c.var.caller;
  if (reviewer !== undefined) return { reviewer, signed_with: "own_token" };
  const named = c.var.reviewers.find((name) => comparable(name) === comparable(claimed));
  if (named === undefined) return { reviewer: claimed, signed_with: "general_token" };
  throw new Refusal(403, {
    code: "reserved-name",
    message: `Nothing was recorded: "${named}" has a token of their own, and this is not it`,
    hint: "Open the URL that was printed for that name, or give your own name.",
  });
}

function newToken(): string {
  return randomBytes(24).toString("hex");
}

function tokenFault(token: string, others: Caller[]): string | undefined {
  if (token === "") return "is not set";
  if (!VALID_TOKEN.test(token)) return "is too short, or holds a space or a special character";
  if (others.some((other) => other.token === token)) return "holds another reviewer's token";
}

function nameFaults(names: string[]): Diagnostic[] {
  const keys = names.map(comparable);
  return names.filter((_, i) => keys[i] === "" || keys.indexOf(keys[i]!) < i).map((name) => ({
    code: "invalid-reviewer",
    message: comparable(name) ? `The reviewer "${name}" is named twice` : "A reviewer has no name",
    hint: "Name each reviewer once, in serve.reviewers or with --reviewer.",
  }));
}

/** Case, spacing and invisible characters do not tell two names apart for a reader. */
function comparable(name: string): string {
  return name.normalize("NFKC").toLowerCase().replaceAll(/[\s\p{C}\p{DI}]/gu, "");
}
