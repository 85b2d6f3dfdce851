/** A session's draft as the two texts that a person edits, and the way back to its files. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import { partOf } from "../core/declared.ts";
import { Failure } from "../core/diagnostic.ts";
import { hashJson } from "../core/hash.ts";
import { saveFile } from "../core/save.ts";
import type { ProjectFiles, TextFile } from "../project/files.ts";
import { declaredInJson } from "../project/json_file.ts";
import { setJson } from "./claim_list.ts";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";

export interface Edit {
  /** Markdown. */
  text: string;
  /** A JSON list: `claims.json` or, where there is none, the claims of `draft.json`. */
  claims: string;
}

/** Both texts have `\n` line ends. A file that is not there yet is empty. */
export interface SavedDraft extends Edit {
  /** Changes whenever either text does. */
  version: string;
  files: Record<keyof Edit, string>;
}

const NO_CLAIMS = "[]\n";

/** Throws a `Failure` for a file that cannot be edited as text. */
export function readDraft(folder: string, files: ProjectFiles): SavedDraft {
  const paths = pathsOf(folder);
  const source = files.read(paths.text);
  const edit = withPlainLineEnds({
    text: source && paths.text.endsWith(".json") ? textIn(source) : source?.text ?? "",
    claims: paths.claims === paths.text
      ? claimsIn(source!.text)
      : files.read(paths.claims)?.text ?? NO_CLAIMS,
  });
  const names = { text: files.name(paths.text), claims: files.name(paths.claims) };
  return { ...edit, version: hashJson([edit, names]), files: names };
}

/** By path, the new content of each file that changes, with its line ends and byte-order mark. */
export function rewrite(
  folder: string,
  { saved, edit }: { saved: Edit; edit: Edit },
): Map<string, string> {
  const paths = pathsOf(folder);
  const contents = new Map<string, string>();
  const read = (path: string) => existsSync(path) ? Deno.readTextFileSync(path) : undefined;
  const change = (path: string, to: (old: string) => string) => {
    const old = contents.get(path) ?? read(path);
    const mark = old?.startsWith("\uFEFF") ? "\uFEFF" : "";
    const text = to(plain(old ?? "").slice(mark.length));
    contents.set(path, mark + endedLike(old ?? read(paths.text) ?? "", text));
  };
  if (edit.text !== saved.text) {
    change(paths.text, (old) => {
      if (!paths.text.endsWith(".json")) return edit.text;
      return setJson(old, { path: ["text"], value: endedLike(JSON.parse(old).text, edit.text) });
    });
  }
  if (edit.claims !== saved.claims) {
    change(paths.claims, (old) => {
      if (paths.claims !== paths.text) return edit.claims;
      const json = claimsNode(old) ? old : setJson(old, { path: ["claims"], value: [] });
      const { offset, length } = claimsNode(json)!;
      return json.slice(0, offset) + edit.claims.trim() + json.slice(offset + length);
    });
  }
  return contents;
}

/** If `path` is a link, it stays one, and the file that it leads to is replaced. */
export async function saveThroughLink(path: string, text: string): Promise<void> {
  await saveFile(existsSync(path) ? await Deno.realPath(path) : path, text);
}

export function withPlainLineEnds({ text, claims }: Edit): Edit {
  return { text: plain(text), claims: plain(claims) };
}

export function isSameEdit(a: Edit, b: Edit): boolean {
  return a.text === b.text && a.claims === b.claims;
}

function pathsOf(folder: string): Record<keyof Edit, string> {
  const markdown = join(folder, "draft.md");
  const json = join(folder, "draft.json");
  const claims = join(folder, "claims.json");
  if (existsSync(markdown) || !existsSync(json)) return { text: markdown, claims };
  return { text: json, claims: existsSync(claims) ? claims : json };
}

function textIn(source: TextFile): string {
  const { value, placeOf } = partOf(declaredInJson(source), "text");
  if (typeof value === "string") return value;
  throw new Failure({
    code: "invalid-draft",
    message: `${source.file} has no "text" to edit`,
    place: placeOf(),
    hint: 'Write it as { "text": "…", "claims": [] }.',
  });
}

function claimsIn(json: string): string {
  const node = claimsNode(json);
  return node ? `${json.slice(node.offset, node.offset + node.length)}\n` : NO_CLAIMS;
}

function claimsNode(json: string) {
  return findNodeAtLocation(parseTree(json)!, ["claims"]);
}

function plain(text: string): string {
  return text.replaceAll(/\r\n?/g, "\n");
}

/** With the line end that `model` has most of. */
function endedLike(model: string, text: string): string {
  const ends = Map.groupBy(model.match(/\r\n?|\n/g) ?? [], (end) => end);
  const [commonest] = [...ends.values()].sort((a, b) => b.length - a.length);
  return text.replaceAll("\n", commonest?.[0] ?? "\n");
}

/** What a refused save would have overwritten. */

/** A unified diff from what the files hold to the edit. */
export function overwritten(saved: SavedDraft, edit: Edit): string {
  const changed = (["text", "claims"] as const).filter((part) => saved[part] !== edit[part]);
  return changed.map((part) => {
    const file = saved.files[part];
    const options = { context: 1, headerOptions: FILE_HEADERS_ONLY, maxEditLength: 2_000 };
    return createTwoFilesPatch(file, file, saved[part], edit[part], "saved", "yours", options) ??
      `${file} differs in too many lines to show.\n`;
  }).join("");
}
