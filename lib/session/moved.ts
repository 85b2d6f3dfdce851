/**
 * What moved with the latest load. The output folder keeps the figures as they stood before it, and
 * those measured since. A new load is detected when one of the latter differs. So a run that measures
 * only some figures, or none, does not hide a change from the next.
 */

import { join } from "node:path";
import { z } from "zod";
import { hashJson } from "../core/hash.ts";
import type { ClaimResult, Moved, RunResult } from "../core/result.ts";
import { saveFile } from "../core/save.ts";
import type { Value } from "../core/value.ts";
import { valueSchema } from "../core/value_schema.ts";
import type { Project } from "../project/project.ts";
import { STEADY_DIGITS } from "./figures.ts";

const FILE = "figures.json";

const figures = z.record(z.string(), valueSchema);
const record = z.object({
  /** A hash of what the gateway lets through. */
  policy: z.string(),
  noticed_at: z.string(),
  before: figures,
  since: figures,
});

type Saved = z.output<typeof record>;
type Figures = z.output<typeof figures>;
type Findings = Pick<RunResult, "tables" | "sessions">;

/** Records the run's figures. Undefined if none of them moved. */
export async function trackMoves(run: Findings, project: Project): Promise<Moved | undefined> {
  const path = join(project.folders.out, FILE);
  const { allow, hide, reveal } = project.settings.gateway;
  const policy = hashJson(hide.length > 0 ? [allow, hide, reveal] : [allow, hide]);
  const blank: Saved = { policy, noticed_at: "", before: {}, since: {} };
  const saved = await readRecord(path);
  // What a claim found under another policy may be hidden now.
  const last = saved?.policy === policy ? saved : blank;

  const now = figuresOf(run);
  const isNewLoad = Object.entries(now).some(([key, value]) => differs(last.since[key], value));
  const next = isNewLoad
    ? {
      policy,
      noticed_at: new Date().toISOString(),
      before: { ...last.before, ...last.since },
      since: now,
    }
    : { ...last, since: { ...now, ...last.since } };
  if (isNewLoad || Object.keys(now).some((key) => !(key in last.since))) {
    await saveFile(path, JSON.stringify(next));
  }

  const moves = movesFrom(next.before, run);
  if (moves.tables.length + moves.claims.length === 0) return;
  return { noticed_at: next.noticed_at, ...moves };
}

/** Undefined if it is missing or damaged: then there is nothing to compare with. */
function readRecord(path: string): Promise<Saved | undefined> {
  return Deno.readTextFile(path).then((text) => record.parse(JSON.parse(text)))
    .catch(() => undefined);
}

function figuresOf({ tables, sessions }: Findings): Figures {
  return Object.fromEntries([
    ...tables.filter(({ rows }) => rows !== null).map(({ name, rows }) => [keyOf(name), rows]),
    ...sessions.flatMap(({ name, claims }) =>
      claims.filter(isMeasured).map(({ id, actual }) => [keyOf(name, id), actual])
    ),
  ]);
}

function movesFrom(before: Figures, { tables, sessions }: Findings): Omit<Moved, "noticed_at"> {
  return {
    tables: tables.flatMap(({ name, rows: to }) => {
      const from = before[keyOf(name)];
      return typeof from === "number" && to !== null && from !== to ? { name, from, to } : [];
    }),
    claims: sessions.flatMap(({ name: session, claims }) =>
      claims.filter(isMeasured).flatMap(({ id, text, verdict, actual: to }) => {
        const from = before[keyOf(session, id)];
        return differs(from, to) ? { session, id, text, verdict, from, to } : [];
      })
    ),
  };
}

/** A missing row counts as a measurement. A step that did not run does not. */
function isMeasured({ actual, verdict }: ClaimResult): boolean {
  return actual !== null || verdict === "no_such_row";
}

function keyOf(...names: [table: string] | [session: string, claim: string]): string {
  return JSON.stringify(names);
}

function differs(from: Value | undefined, to: Value): from is Value {
  if (from === undefined || from === to) return false;
  if (typeof from !== "number" || typeof to !== "number") return true;
  const areWhole = Number.isSafeInteger(from) && Number.isSafeInteger(to);
  return areWhole || Math.abs(to - from) > Math.abs(from) * 10 ** -STEADY_DIGITS;
}
