/**
 * What a fingerprint is taken of. A copy is kept beside `approvals.csv` with each decision, so that
 * the next reviewer, in any clone, can see what has changed since.
 */

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { unlessThrown } from "../core/diagnostic.ts";
import { hashJson, sha256 } from "../core/hash.ts";
import { jsonText, saveFile } from "../core/save.ts";
import type { Figure } from "./figures.ts";

const schema = z.union([
  z.strictObject({ sql: z.string() }),
  z.strictObject({
    check: z.string(),
    depends_on: z.array(z.string()),
    with: z.record(z.string(), z.unknown()),
  }),
  z.strictObject({
    text: z.string(),
    claims: z.array(z.unknown()),
    figures: z.array(z.strictObject({ name: z.string(), values: z.array(z.string()) })).optional(),
  }),
]);

export type Proposal = z.output<typeof schema>;

export function fingerprintOf(proposal: Proposal): string {
  return "sql" in proposal ? sha256(proposal.sql) : hashJson(proposal);
}

/** A draft's proposal as it is filled in. With no figures, that is the draft as written. */
export function withFigures(proposal: Proposal, figures: Figure[]): Proposal {
  return figures.length > 0 ? { ...proposal, figures } : proposal;
}

/** The proposal as a person reads it, and as it is compared with an earlier one. */
export function proposalText(proposal: Proposal): string {
  if ("sql" in proposal) return proposal.sql;
  if ("text" in proposal) {
    const claims = proposal.claims.map((claim) => JSON.stringify(claim));
    return [proposal.text.trimEnd(), "", "Claims:", ...claims].join("\n");
  }
  return [
    `${proposal.check} of ${proposal.depends_on.join(", ")}`,
    ...Object.entries(proposal.with).map(([name, value]) => `${name}: ${JSON.stringify(value)}`),
  ].join("\n");
}

/** Each is a file of its own, named for its content, so that two reviewers never conflict. */
export async function keepProposal(folder: string, proposal: Proposal): Promise<void> {
  const path = pathOf(folder, fingerprintOf(proposal));
  await Deno.mkdir(dirname(path), { recursive: true });
  await saveFile(path, jsonText(proposal));
}

/** Undefined if none was kept, or if the copy was altered: a diff from that could hide a change. */
export function keptProposal(folder: string, fingerprint: string): Proposal | undefined {
  const path = pathOf(folder, fingerprint);
  if (!/^[0-9a-f]{64}$/.test(fingerprint) || !existsSync(path)) return;
  const kept = unlessThrown(() => JSON.parse(Deno.readTextFileSync(path)), SyntaxError);
  const { data } = schema.safeParse(kept);
  return data && fingerprintOf(data) === fingerprint ? data : undefined;
}

function pathOf(folder: string, fingerprint: string): string {
  return join(folder, "reviewed", `${fingerprint}.json`);
}
