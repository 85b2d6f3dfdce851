/** Whom an experiment's counts leave out. */

import type { StepRow } from "../../core/result.ts";
import { counted } from "../../core/wording.ts";

export function leftOutLines(row: StepRow): string[] {
  const line = (column: string, [noun, cause]: [string, string]) =>
    Number(row[column]) > 0 ? [`${counted(Number(row[column]), noun)} ${cause}`] : [];
  return [
    ...line("users_in_several_variants", ["user", "seen in more than one variant"]),
    ...line("users_in_no_variant", ["user", "with no variant"]),
    ...line("events_with_no_user", ["event", "with no user"]),
    ...line("successes_before_exposure", ["success event", "before the user's exposure"]),
    ...line("successes_with_no_time", ["success event", "with no time"]),
    ...line("users_never_exposed", ["user", "never exposed"]),
    ...line("successes_never_exposed", ["success event", "of users never exposed"]),
  ];
}
