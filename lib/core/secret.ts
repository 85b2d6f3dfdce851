/** A config never holds a secret, only the name of the environment variable that has it. */

import { z } from "zod";

/** A refinement, because its message does not quote the value, which may be the secret by mistake. */
export function secretVariable(example: string): z.ZodString {
  return z.string().refine((name) => /^[A-Z_][A-Z0-9_]*$/.test(name), {
    error: "is not the name of an environment variable",
    params: { hint: `Give the name, such as "${example}", and never the secret itself.` },
  });
}
