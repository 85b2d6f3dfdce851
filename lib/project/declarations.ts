/** What the files in `checks/` declare, split into tables' and sessions', and not yet validated. */

import { basename, join } from "node:path";
import { type Declared, isRecord, itemsOf } from "../core/declared.ts";
import { collecting, type Diagnostic, fileFailure } from "../core/diagnostic.ts";
import { filesUnder, type ProjectFiles } from "./files.ts";
import { declaredInModule } from "./module_file.ts";
import type { Project } from "./project.ts";

interface Declarations {
  tables: Declared[];
  sessions: Declared[];
}

const MODULE = /\.m?[jt]s$/i;
/** A file of these kinds in `checks/` was surely meant to be run, so it is reported. */
const MISPLACED = /\.(sql|ya?ml|jsonc?|toml|py|c[jt]s|[jt]sx)$/i;

export async function loadDeclarations(
  { files, dbtChecks }: Pick<Project, "files" | "dbtChecks">,
  problems: Diagnostic[],
): Promise<Declarations> {
  const paths = filesUnder(join(files.root, "checks")).filter((path) =>
    !basename(path).startsWith("_")
  );
  const loaded = await Promise.all(paths.map(async (path) => {
    // Each file has a list of its own, so that problems come in the order of the files.
    const own: Diagnostic[] = [];
    return { own, declared: await collecting(own, () => loadFile(path, files)) };
  }));
  problems.push(...loaded.flatMap(({ own }) => own));
  const items = loaded.flatMap(({ declared }) => declared ? itemsOf(declared) : []);
  return {
    tables: [...dbtChecks, ...items.filter((item) => !isAboutSession(item))],
    sessions: items.filter(isAboutSession),
  };
}

function loadFile(path: string, files: ProjectFiles): Promise<Declared> | undefined {
  if (MISPLACED.test(path)) {
    const file = files.name(path);
    throw fileFailure(file, {
      code: "unread-checks",
      message: `${file} would not be run: checks are .ts files`,
      hint: "Declare it in a .ts file, or start its name with _ to have it ignored.",
    });
  }
  const source = MODULE.test(path) ? files.read(path) : undefined;
  return source && declaredInModule(source);
}

function isAboutSession({ value }: Declared): boolean {
  return isRecord(value) && !("model" in value) && ("session" in value || "claims" in value);
}
