/** A JSON file as a declaration. */

import {
  findNodeAtLocation,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
  visit,
} from "jsonc-parser";
import type { z } from "zod";
import { type Declared, isRecord, validate } from "../core/declared.ts";
import {
  type Diagnostic,
  Failure,
  messageOf,
  type Place,
  ProjectError,
} from "../core/diagnostic.ts";
import { newerFormat } from "../core/format_version.ts";
import { LIMITS, requireWithin } from "../core/limits.ts";
import { lineIndex, type TextFile } from "./files.ts";
import { refuseRepeatedJsonKeys } from "./repeated_keys.ts";

export function declaredInJson(source: TextFile): Declared {
  const { file, text } = source;
  const errors: ParseError[] = [];
  const placeAt = lineIndex(text, file);
  requireShallowText(text, placeAt);
  let tree: Node | undefined;
  const root = () => tree ??= parseTree(text, errors, { disallowComments: true });
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    root();
    const [first] = errors;
    const cause = first
      ? printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&").toLowerCase()
      : messageOf(error);
    throw new Failure({
      code: "invalid-json",
      message: `Cannot read ${file} as JSON: ${cause}`,
      place: placeAt(first?.offset ?? 0),
      hint: "JSON takes double quotes and a comma between items, but no final comma or comment.",
    });
  }
  refuseRepeatedJsonKeys(source);
  return { value, placeOf: (...path) => placeAt(nearestNode(root(), path)?.offset ?? 0) };
}

/** Returns `stored`, or throws a `Failure` if its `version` is later than `known`. */
export function unlessNewer(stored: Declared, known: number): Declared {
  if (!isRecord(stored.value)) return stored;
  const place = stored.placeOf("version");
  const newer = newerFormat(stored.value, { subject: place.file, known, place });
  if (newer) throw new Failure(newer);
  return stored;
}

/**
 * Throws a `Failure` if it is not JSON or has a later `version`, or a `ProjectError` with all that
 * the schema refuses.
 */
export function parseJsonFile<T>(
  source: TextFile,
  { version = Infinity, ...expected }: { schema: z.ZodType<T>; subject: string; version?: number },
): T {
  const problems: Diagnostic[] = [];
  const parsed = validate(unlessNewer(declaredInJson(source), version), { ...expected, problems });
  if (parsed === undefined) throw new ProjectError(problems);
  return parsed;
}

/** Call this before any other use of the parser, which recurses and carries on past errors. */
function requireShallowText(text: string, placeAt: (offset: number) => Place): void {
  let found = 0;
  const open = (offset: number) => {
    if (++found <= LIMITS.nesting.most) return;
    requireWithin(LIMITS.nesting, {
      of: "The JSON",
      found,
      isPartial: true,
      place: placeAt(offset),
    });
  };
  const close = () => void found--;
  visit(text, { onArrayBegin: open, onObjectBegin: open, onArrayEnd: close, onObjectEnd: close });
}

function nearestNode(root: Node | undefined, path: PropertyKey[]): Node | undefined {
  let node = root;
  for (const key of path) {
    const child = node && findNodeAtLocation(node, [typeof key === "number" ? key : String(key)]);
    if (!child) break;
    node = child;
  }
  return node?.parent?.type === "property" ? node.parent : node;
}
