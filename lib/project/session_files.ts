/** The files of one session's folder, read but not yet understood. */

import { existsSync } from "node:fs";
import { basename, join, parse, resolve } from "node:path";
import { z } from "zod";
import { type Declared, itemsOf, partOf, validate } from "../core/declared.ts";
import { collecting, type Diagnostic } from "../core/diagnostic.ts";
import { nearest } from "../core/names.ts";
import { isFolder, listFolder, ProjectFiles, type TextFile } from "./files.ts";
import { type FolderOptions, resolveFolders } from "./folders.ts";
import { declaredInJson, unlessNewer } from "./json_file.ts";

interface SessionFiles {
  plan?: Declared;
  approvals?: TextFile;
  draft?: { text: string; file: string };
  /** One for each claim. */
  claims: Declared[];
}

export const DRAFT_FILE = "draft.md";
const FILE_NAMES = ["plan.json", "approvals.csv", DRAFT_FILE, "draft.json", "claims.json"];
/** That of the JSON files, which name none. A later form of one will be an object that does. */
const VERSION = 1;

const claimList = z.array(z.unknown());
const draftWithClaims = z.strictObject({ text: z.string(), claims: claimList.default([]) });

/** The folder of each session in `sessions/`, by name. */
export function sessionFolders(files: ProjectFiles): Map<string, string> {
  const folders = listFolder(join(files.root, "sessions")).filter(isFolder);
  return new Map(folders.map((folder) => [basename(folder), folder]));
}

/** `sessionFolders` of a project that is not loaded. */
export function sessionFoldersOf(options: FolderOptions): Map<string, string> {
  return sessionFolders(new ProjectFiles(resolveFolders(options).project));
}

/** The files that hold a session's draft and its claims, or would. They may be the same one. */
export function draftPaths(folder: string): { text: string; claims: string } {
  const markdown = join(folder, DRAFT_FILE);
  const json = join(folder, "draft.json");
  const claims = join(folder, "claims.json");
  if (existsSync(markdown) || !existsSync(json)) return { text: markdown, claims };
  return { text: json, claims: existsSync(claims) ? claims : json };
}

/** Marks a question that agents declined or have not finished. Its session is never released. */
export const UNANSWERED_FILE = "unanswered.txt";

export function isUnanswered(folder: string): boolean {
  return existsSync(join(folder, UNANSWERED_FILE));
}

/** It is unanswered and has no draft, so it states nothing that a run could check. */
export function isOpenQuestion(folder: string): boolean {
  return isUnanswered(folder) &&
    !listFolder(folder).some((path) => /^draft\./i.test(basename(path)));
}

/** An open question that was declined, or has no plan yet. It cannot be loaded as a session. */
export function isUnplanned(folder: string): boolean {
  return isOpenQuestion(folder) && !existsSync(join(folder, "plan.json"));
}

/** A draft that lies in `sessions/` itself belongs to no session, and would pass unread. */
export function straySessionFiles(files: ProjectFiles): Diagnostic[] {
  return listFolder(join(files.root, "sessions"))
    .filter((path) => FILE_NAMES.includes(basename(path).toLowerCase()) && !isFolder(path))
    .map((path) => ({
      code: "misplaced-file",
      message: `${files.name(path)} would not be read: each session has a folder of its own`,
      place: { file: files.name(path), line: 1 },
      hint: `Move it to sessions/NAME/${basename(path).toLowerCase()}.`,
    }));
}

/** A session's name, or else the path of a session's folder, which then takes the folder's name. */
export function findSession(
  nameOrFolder: string,
  folders: ReadonlyMap<string, string>,
): { name: string; folder: string } | undefined {
  const folder = folders.get(nameOrFolder) ?? resolve(nameOrFolder);
  return isFolder(folder) ? { name: basename(folder), folder } : undefined;
}

/** Undefined if one of the files cannot be read. */
export async function readSessionFiles(
  folder: string,
  { files, problems }: { files: ProjectFiles; problems: Diagnostic[] },
): Promise<SessionFiles | undefined> {
  const before = problems.length;
  const text = (name: string) => collecting(problems, () => files.read(join(folder, name)));
  const json = async (name: string) => {
    const source = await text(name);
    return source && await collecting(problems, () => unlessNewer(declaredInJson(source), VERSION));
  };
  problems.push(...misnamed(folder, files));
  const plan = await json("plan.json");
  const approvals = await text("approvals.csv");
  let draft: SessionFiles["draft"] = await text(DRAFT_FILE);
  const claims: Declared[] = [];

  const both = await json("draft.json");
  const parsed = both && validate(both, { schema: draftWithClaims, subject: "draft", problems });
  if (both && draft) problems.push(twoDrafts(both));
  if (both && parsed) {
    draft = { text: parsed.text, file: both.placeOf().file };
    if (parsed.claims.length > 0) claims.push(...itemsOf(partOf(both, "claims")));
  }
  if (draft?.text.trim() === "") problems.push(emptyDraft(draft.file));
  const listed = await json("claims.json");
  if (listed && validate(listed, { schema: claimList, subject: "claims file", problems })) {
    claims.push(...itemsOf(listed));
  }
  return problems.length > before ? undefined : { plan, approvals, draft, claims };
}

/** A `Draft.md` or an `approval.csv` would be passed over, with its numbers or its rejections. */
function misnamed(folder: string, files: ProjectFiles): Diagnostic[] {
  const present = listFolder(folder).map((path) => basename(path));
  const absent = FILE_NAMES.filter((name) => !present.includes(name));
  return present.filter((name) => !FILE_NAMES.includes(name)).flatMap((name) => {
    const meant = nearest(name, absent);
    if (meant === undefined || parse(meant).ext !== parse(name).ext.toLowerCase()) return [];
    const file = files.name(join(folder, name));
    const hint = `Rename it to ${meant}, or to something less like that.`;
    return [{
      code: "misnamed-file",
      message: `${file} would not be read`,
      place: { file, line: 1 },
      hint,
    }];
  });
}

function emptyDraft(file: string): Diagnostic {
  return {
    code: "empty-draft",
    message: "The draft is empty",
    place: { file, line: 1 },
    hint: "Write it, or remove the session.",
  };
}

function twoDrafts(declared: Declared): Diagnostic {
  return {
    code: "two-drafts",
    message: "This session has both draft.md and draft.json",
    place: declared.placeOf(),
    hint: "Keep one, so that the text that is checked is the text that is read.",
  };
}
