/** The macros of a project, compiled once for all its templates. */

import { collectingSync, type Diagnostic, showPlace } from "../../core/diagnostic.ts";
import type { Macro } from "../../template/runtime.ts";
import { compile } from "../../template/statements.ts";
import { filesUnder, type ProjectFiles } from "../files.ts";

export interface Macros {
  /** The project's own, by name. A `{% test x %}` block is the macro `test_x`. */
  own: ReadonlyMap<string, Macro>;
  engine: string;
  /** A dbt project's name, under which its macros can be called too. */
  project?: string;
  target: Record<string, unknown>;
}

export interface MacroOptions {
  files: ProjectFiles;
  problems: Diagnostic[];
  /** The kind of engine whose SQL `dbt.*` and `dbt_utils.*` write. */
  engine: string;
  /** A dbt project's name, and its profile's `target` without any secret. */
  dbt?: { name: string; target?: Record<string, unknown> };
}

/** dbt calls these itself, to name tables. Here a table is always named for its file. */
const NAMING_HOOK = /^(\w+__)?generate_alias_name$/;
/** To replace these, a macro would need dbt's `builtins`, which tieout lacks. */
const RESERVED = ["ref", "source", "var", "config", "param", "this", "return"];

/** Reads every `.sql` file under the folders at `paths`. */
export function loadMacros(
  paths: string[],
  { files, problems, engine, dbt }: MacroOptions,
): Macros {
  const own = new Map<string, Macro>();
  for (const path of new Set(paths.flatMap(filesUnder).filter((path) => /\.sql$/i.test(path)))) {
    collectingSync(problems, () => {
      for (const macro of compile(files.read(path)?.text ?? "", files.name(path)).macros) {
        const problem = clashOf(macro, own.get(macro.name));
        if (problem) problems.push(problem);
        else own.set(macro.name, macro);
      }
    });
  }
  return {
    own,
    engine,
    project: dbt?.name,
    target: { name: "default", ...dbt?.target, type: engine },
  };
}

function clashOf({ name, place }: Macro, earlier?: Macro): Diagnostic | undefined {
  if (earlier) {
    return {
      code: "duplicate-macro",
      message: `The macro "${name}" is already defined at ${showPlace(earlier.place)}`,
      place,
      hint: "Rename or remove one of them.",
    };
  }
  if (RESERVED.includes(name) || NAMING_HOOK.test(name)) {
    return {
      code: "reserved-macro",
      message: `A macro cannot replace ${name}()`,
      place,
      hint: "Rename or remove it. Tables are named for their files.",
    };
  }
}
