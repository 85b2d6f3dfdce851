/** Tells the errors that a user can put right from bugs. */

import { type Diagnostic, Failure, messageOf, ProjectError } from "../core/diagnostic.ts";

const FILE_HINTS: Record<string, string> = {
  EACCES: "Check its permissions, or choose another folder with --out.",
  EPERM: "Check its permissions, or choose another folder with --out.",
  EROFS: "Choose a folder that can be written with --out.",
  ENOSPC: "Free some disk space, or choose another disk with --out.",
  EDQUOT: "Free some disk space, or choose another disk with --out.",
  EFBIG: "Raise the limit on a file's size (ulimit -f), or choose another disk with --out.",
  EIO: "Check the disk, or choose another with --out.",
  ENOENT: "Check the path.",
  ENAMETOOLONG: "Use a shorter path.",
  ENOTDIR: "There is a file where a folder is needed: move it, or name another folder.",
  EEXIST: "There is a file where a folder is needed: move it, or name another folder.",
  EISDIR: "There is a folder where a file is needed: move it.",
  ENOTEMPTY: "There is a folder where a file is needed: move it.",
  ELOOP: "A symbolic link leads back to itself: remove it.",
  EMFILE: "Raise the limit on open files (ulimit -n).",
};

/** What to tell the user of any error. A bug's stack trace goes to standard error. */
export function problemsOf(error: unknown): readonly Diagnostic[] {
  const known = knownProblems(error);
  if (known) return known;
  console.error(error);
  const hint = "This is a bug in tieout. Please report it with the stack trace on standard error.";
  return [{ code: "internal-error", message: messageOf(error), hint }];
}

/** What to tell the user of an error, or undefined for a bug. */
export function knownProblems(error: unknown): readonly Diagnostic[] | undefined {
  if (error instanceof ProjectError) return error.problems;
  if (error instanceof Failure) return [error.problem];
  const message = messageOf(error);
  if (error instanceof Deno.errors.NotCapable) {
    const hint = "Give Deno that permission, or run with -A.";
    return [{ code: "missing-permission", message, hint }];
  }
  const hint = error instanceof Error && "code" in error && FILE_HINTS[String(error.code)];
  if (hint) return [{ code: "file-system", message, hint }];
}

/** A project's own code, such as an `assert`, started something that failed after it had returned. */
export function strayRejection(reason: unknown): Diagnostic {
  return {
    code: "unawaited-failure",
    // Its message is left out: it could hold a hidden value.
    message: `A promise that nothing waited for was rejected${
      reason instanceof Error ? ` with ${reason.name}` : ""
    }`,
    hint: "In an assert, await each promise. forEach does not wait for an async callback.",
  };
}
