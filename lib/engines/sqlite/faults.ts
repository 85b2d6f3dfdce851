/** Deno hangs if a function that SQLite calls throws, so its error waits until the statement ends. */

import type { SqlError } from "../engine.ts";

let fault: SqlError | undefined;

export function reportFault(error: SqlError): void {
  fault ??= error;
}

/** Runs one statement, and throws the first fault that a function reported. */
export function checkingFaults<T>(run: () => T): T {
  fault = undefined;
  const result = run();
  if (fault) throw fault;
  return result;
}
