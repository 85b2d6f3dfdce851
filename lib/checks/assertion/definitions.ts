/** What the names in a checks file stand for, so that a call of a helper can be followed. */

import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parse } from "@babel/parser";
import type { Node, Program } from "@babel/types";
import type { Origin } from "../../project/module_file.ts";
import { childrenOf } from "../../project/repeated_keys.ts";

/**
 * By name: a function or a constant's value, or the import that brings it from a package. Scopes are
 * not told apart, so a name that is bound more than once, or in any other way, is undefined.
 */
export type Definitions = ReadonlyMap<string, Node | undefined>;

const CACHE = new WeakMap<Program, Definitions>();

/** Those of the checks file, and of every file that it imports by a relative path. */
export function definitionsIn({ program, source }: Origin): Definitions {
  const cached = CACHE.get(program);
  if (cached) return cached;
  const definitions = new Map<string, Node | undefined>();
  const bind = (target: Node, value?: Node) => {
    if (target.type !== "Identifier") childrenOf(target).forEach((part) => bind(part));
    else definitions.set(target.name, definitions.has(target.name) ? undefined : value);
  };
  const files = new Map<string, Program | undefined>([[source.path, program]]);
  const visit = (node: Node, path: string) => {
    if (node.type === "FunctionDeclaration" && node.id) bind(node.id, node);
    if ("params" in node) node.params.forEach((parameter) => bind(parameter));
    if (node.type === "VariableDeclaration") {
      for (const { id, init } of node.declarations) {
        bind(id, node.kind === "const" && init ? init : undefined);
      }
    }
    if (node.type === "ImportDeclaration") {
      const isRelative = node.source.value.startsWith(".");
      const target = resolve(dirname(path), node.source.value);
      if (isRelative && !files.has(target)) files.set(target, parseFile(target));
      for (const one of node.specifiers) {
        const keepsName = one.type === "ImportSpecifier" && one.imported.type === "Identifier" &&
          one.imported.name === one.local.name;
        if (!isRelative || !keepsName) bind(one.local, node);
      }
    }
    for (const child of childrenOf(node)) visit(child, path);
  };
  for (const [path, parsed] of files) if (parsed) visit(parsed, path);
  CACHE.set(program, definitions);
  return definitions;
}

/** Undefined for a file that is not a plain module, such as JSON. Its names then stay unknown. */
function parseFile(path: string): Program | undefined {
  try {
    const text = readFileSync(path, "utf8");
    return parse(text, { sourceType: "module", plugins: ["typescript"] }).program;
  } catch {
    return undefined;
  }
}
