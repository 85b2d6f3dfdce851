/** The limit on the size of a gateway query's result, which every engine counts as rows arrive. */

import { Buffer } from "node:buffer";
import { limitProblem, LIMITS, type Size } from "../core/limits.ts";
import { SqlError } from "./engine.ts";

/** What any cell takes, however short. */
const CELL_BYTES = 8;
// deno-lint-ignore no-control-regex
const CONTROL = /[\0-\x08\x0b\x0e-\x1f]/;
/** JSON, in which a result travels and is saved, spells a control character as `\u0001`. */
const ESCAPED_BYTES = 6;

/** Its methods throw a `SqlError` once the total is past the limit. */
export class ResultSize {
  #found = 0;

  addBytes(bytes: number): void {
    const found = this.#found += bytes;
    if (found > LIMITS.result.most) throw tooLarge({ of: "the result", found });
  }

  addCell(cell: unknown): void {
    this.addBytes(CELL_BYTES + bytesOf(cell));
  }
}

/** For an engine that would not make or hand over one value, which is past the limit by itself. */
export function valueTooLarge(): SqlError {
  return tooLarge({ of: "a value", found: LIMITS.result.most + 1 });
}

function tooLarge(size: Size): SqlError {
  const { message, hint } = limitProblem(LIMITS.result, { ...size, isPartial: true });
  return new SqlError(message, { kind: "invalid", hint });
}

/** For an engine that stopped a query at the limit on memory. It does not say how much was wanted. */
export function outOfMemory(): SqlError {
  const { most, unit, hint } = LIMITS.queryMemory;
  const message = `the query needs more than the limit of ${most.toLocaleString("en-US")} ${unit}`;
  return new SqlError(message, { kind: "invalid", hint });
}

function bytesOf(cell: unknown): number {
  if (cell instanceof Uint8Array) return 2 * cell.length;
  if (typeof cell !== "string") return 0;
  return CONTROL.test(cell) ? ESCAPED_BYTES * cell.length : Buffer.byteLength(cell);
}
