/** A key written twice. TypeScript and JSON both keep the last, and lose the first one's tests. */

import type { Node } from "@babel/types";
import { visit } from "jsonc-parser";
import { isRecord } from "../core/declared.ts";
import { Failure, placeAt } from "../core/diagnostic.ts";
import type { TextFile } from "./files.ts";

/** Throws a `Failure` at the first repeated key of any object literal under `node`. */
export function refuseRepeatedKeys(node: Node, source: TextFile): void {
  if (node.type === "ObjectExpression") {
    const addKey = keysOfOneObject(source);
    for (const property of node.properties) {
      if (property.type === "SpreadElement" || property.computed) continue;
      const { key } = property;
      if (key.type === "Identifier") addKey(key.name, key.start ?? 0);
      if (key.type === "StringLiteral") addKey(key.value, key.start ?? 0);
    }
  }
  for (const child of childrenOf(node)) refuseRepeatedKeys(child, source);
}

export function childrenOf(node: Node): Node[] {
  return Object.values(node).flat().filter(isNode);
}

/** Throws a `Failure` at the first repeated key of any object in the file. */
export function refuseRepeatedJsonKeys(source: TextFile): void {
  const open: ReturnType<typeof keysOfOneObject>[] = [];
  visit(source.text, {
    onObjectBegin: () => void open.push(keysOfOneObject(source)),
    onObjectProperty: (key, offset) => open.at(-1)?.(key, offset),
    onObjectEnd: () => void open.pop(),
  });
}

function keysOfOneObject({ file, text }: TextFile) {
  const seen = new Set<string>();
  return (key: string, offset: number): void => {
    if (!seen.has(key)) return void seen.add(key);
    throw new Failure({
      code: "repeated-key",
      message: `"${key}" is written twice in one object, and only the last would count`,
      place: placeAt(text, { file, offset }),
      hint: "Merge the two, or remove one.",
    });
  };
}

function isNode(value: unknown): value is Node {
  return isRecord(value) && typeof value.type === "string";
}
