/** What a checks file says about a session. Its settings are never read from its own folder. */

import { z } from "zod";
import type { ClaimInput } from "../claims/claim.ts";
import { type Declared, itemsOf, partOf, validate } from "../core/declared.ts";
import type { Diagnostic } from "../core/diagnostic.ts";
import { suggest } from "../core/names.ts";
import { type SessionSettings, sessionSettings } from "../project/config.ts";
import { variables } from "../project/variables.ts";
import { STEP_CHECKS } from "./checks/registry.ts";

export const sessionSchema = z.strictObject({
  session: z.string(),
  ...sessionSettings.shape,
  vars: variables.optional(),
  claims: z.array(z.unknown()).optional(),
  frozen: z.boolean().optional(),
  expect: z.strictObject({ reasons: z.array(z.string()) }).optional(),
});

/** The claims and settings of one session. */
export type SessionChecks = Omit<z.input<typeof sessionSchema>, "claims"> & {
  claims?: ClaimInput[];
};

export interface SessionDeclaration extends Omit<z.output<typeof sessionSchema>, "claims"> {
  claims: Declared[];
  placeOf: Declared["placeOf"];
  /** False if part of it could not be read. */
  valid: boolean;
}

/** By session. Several objects may add claims to one session, but each setting may be given only once. */
export function readDeclarations(
  declared: readonly Declared[],
  { known, problems }: { known: readonly string[]; problems: Diagnostic[] },
): Map<string, SessionDeclaration> {
  const bySession = new Map<string, SessionDeclaration>();
  for (const one of declared) {
    const parsed = validate(one, { schema: sessionSchema, subject: "session", problems });
    const session = partOf(one, "session").value;
    if (typeof session !== "string") continue;
    if (!known.includes(session)) {
      problems.push({
        code: "unknown-session",
        message: `There is no folder sessions/${session}`,
        place: one.placeOf("session"),
        hint: suggest(session, known),
      });
    }
    const { claims, ...settings } = parsed ?? { session };
    const earlier = bySession.get(session);
    const repeated = Object.keys(settings).filter((key) =>
      key !== "session" && key in (earlier ?? {})
    );
    problems.push(...repeated.map((key) => ({
      code: "duplicate-setting",
      message: `The session "${session}" has "${key}" in two places`,
      place: one.placeOf(key),
      hint: "Keep one of them.",
    })));
    problems.push(...unknownDefaults(settings, one.placeOf));
    bySession.set(session, {
      ...earlier,
      ...settings,
      claims: [...earlier?.claims ?? [], ...claims ? itemsOf(partOf(one, "claims")) : []],
      placeOf: (...path) =>
        (earlier && String(path[0]) in earlier ? earlier : one).placeOf(...path),
      valid: parsed !== undefined && earlier?.valid !== false,
    });
  }
  return bySession;
}

export function unknownDefaults(
  { check_defaults = {} }: SessionSettings & { session?: string },
  placeOf: Declared["placeOf"],
): Diagnostic[] {
  const unknown = Object.keys(check_defaults).filter((name) => !Object.hasOwn(STEP_CHECKS, name));
  return unknown.map((name) => ({
    code: "unknown-check",
    message: `check_defaults names "${name}", which is not a check`,
    place: placeOf("check_defaults", name),
    hint: suggest(name, Object.keys(STEP_CHECKS)),
  }));
}
