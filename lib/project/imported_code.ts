/**
 * The project's own modules that its config and checks files import, here called helpers. Deno keeps
 * a module for the life of the process, so an edit to a helper takes effect only in a new process.
 */

import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Failure, unlessThrown } from "../core/diagnostic.ts";
import type { TextFile } from "./files.ts";
import { isWithin } from "./folders.ts";

/** What follows `from` or `import`. A match in a comment only makes us more careful. */
const IMPORT = /\b(?:from|import)\s*\(?\s*["'`]([^"'`\n?]+)["'`]/g;
/** A file of an installed package: in `node_modules`, or under its version in Deno's cache. */
const IN_PACKAGE = /\/node_modules\/|\/npm\/.+\/\d+\.\d+\.\d+[^/]*\//;
const TYPE_IMPORT = /^\s*(?:import|export) type\s[\w\s{},*$]+from\s*["'].*?["']/gm;
/** An import whose file the text does not name: a computed one, one with a query, or `require`. */
const UNFOLLOWED =
  /\bimport\s*\((?!\s*(["'`])[^"'`$?]+\1\s*[,)])|\b(?:from|import)\s*["']\.[^"'\n]*\?|\bcreateRequire\b/;
/** Files, other programs, the network and the clock. */
const OUTSIDE = [
  UNFOLLOWED,
  /\bDeno\.(?:read|open|l?stat|Command|connect)/,
  /["'](?:(?:node:)?(?:fs|fs\/promises|child_process)|node:sqlite)["']/,
  /\bfetch\(|\bDate\.now\b|\bDate\(\s*\)|\bTemporal\.Now\b/,
];
const OWN_LIB = fileURLToPath(new URL("..", import.meta.url));

/** By path, each helper's text when this process first imported it. Undefined if it was missing. */
const imported = new Map<string, string | undefined>();

/** The config and the checks files whose latest version may read something outside itself. */
const readingOutside = new Set<string>();

/** By path, the text of every helper that these modules import, directly or not. */
export function helpersOf(modules: readonly string[]): Map<string, string | undefined> {
  const helpers = new Map<string, string | undefined>();
  const visit = (path: string, text = "") => {
    // Running it again would not reload what it imports, so it counts as a helper itself.
    if (UNFOLLOWED.test(text)) helpers.set(path, text);
    for (const [, target] of text.replaceAll(TYPE_IMPORT, "").matchAll(IMPORT)) {
      const helper = fileOf(target!, path);
      if (!helper || helpers.has(helper) || isWithin(helper, OWN_LIB)) continue;
      helpers.set(helper, textOf(helper));
      visit(helper, helpers.get(helper));
    }
  };
  for (const path of modules) visit(path, textOf(path));
  return helpers;
}

/** The file that an import names, by a path or through the import map. Undefined for a package. */
function fileOf(target: string, importer: string): string | undefined {
  if (/^\.{0,2}\//.test(target)) return resolve(dirname(importer), target);
  const url = unlessThrown(() => import.meta.resolve(target));
  if (url?.startsWith("file:") && !IN_PACKAGE.test(url)) return fileURLToPath(url);
}

/** Call it before importing a module. Throws a `Failure` if the import would run an old helper. */
export function requireCurrentHelpers({ path, file, text: code }: TextFile): void {
  if (mayReadOutside(code)) readingOutside.add(path);
  else readingOutside.delete(path);
  const helpers = helpersOf([path]);
  for (const [helper, text] of helpers) {
    if (!imported.has(helper) || imported.get(helper) === text) continue;
    throw new Failure({
      code: "changed-helper",
      message: `Cannot load ${file}: ${helper} has changed since this process imported it`,
      place: { file, line: 1 },
      hint: "Run again in a new process. Deno cannot import a module a second time.",
    });
  }
  for (const [helper, text] of helpers) imported.set(helper, text);
}

/**
 * Whether one of these helpers has been edited, added or removed since this process imported it. By
 * default, those of every project that it has loaded.
 */
export function hasHelperChanged(helpers = [...imported.keys()]): boolean {
  return helpers.some((path) => imported.has(path) && textOf(path) !== imported.get(path));
}

/**
 * Which imported code may hold on to something that it read from outside itself, such as a file or
 * the time. An `entry`, which is the config or a checks file, is run again by the next load. A `helper` is not.
 */
export function whatReadsOutside(helpers = [...imported.keys()]): "helper" | "entry" | undefined {
  if (helpers.some((path) => mayReadOutside(imported.get(path) ?? ""))) return "helper";
  if (readingOutside.size > 0) return "entry";
}

export function mayReadOutside(code: string): boolean {
  return OUTSIDE.some((pattern) => pattern.test(code));
}

function textOf(path: string): string | undefined {
  return unlessThrown(() => readFileSync(path, "utf8"));
}
