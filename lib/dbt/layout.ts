/** dbt_project.yml: where a project keeps its files, and what its folders say about them. */

import { existsSync } from "node:fs";
import { join, parse, relative, sep } from "node:path";
import { type Declared, partOf } from "../core/declared.ts";
import { filesUnder } from "../project/files.ts";
import type { NamedFile } from "../project/tables.ts";
import type { Variables } from "../project/variables.ts";
import { folderLayers, type Kind } from "./configs.ts";
import { attempt, type Reading, refuseOtherKeys, unsupported, words } from "./reading.ts";
import { rendered } from "./values.ts";
import { declaredInYaml, entriesOf, listAt, textAt } from "./yaml_file.ts";

export interface DbtFile extends NamedFile {
  /** The folders between its kind's root and the file. */
  folders: string[];
}

const KEYS = words(`
  name version config-version profile require-dbt-version vars flags quoting query-comment dispatch
  model-paths seed-paths test-paths macro-paths snapshot-paths analysis-paths docs-paths asset-paths
  function-paths source-paths data-paths target-path log-path packages-install-path clean-targets
  models seeds sources tests data_tests unit_tests snapshots analyses exposures metrics
  semantic-models saved-queries on-run-start on-run-end restrict-access dbt-cloud
`);

/** The paths that had another key before dbt 1.0. */
const FORMERLY: Record<string, string> = { model: "source-paths", seed: "data-paths" };

/** dbt_utils is built in, and codegen only writes files for people. */
const KNOWN_PACKAGE = /\/(dbt[_-]utils|(dbt-)?codegen)(\.git)?$/;

export class Layout {
  readonly name: string;

  constructor(readonly declared: Declared, readonly reading: Reading) {
    this.name = textAt(declared, "name") ?? "";
  }

  /** The folders of `model-paths`, `seed-paths` and the like. */
  roots(kind: "model" | "seed" | "test" | "macro" | "snapshot" | "function"): string[] {
    const { declared, reading } = this;
    const key = [`${kind}-paths`, FORMERLY[kind]].find((key) => key && textAt(declared, key));
    const paths = key === undefined
      ? [`${kind}s`]
      : listAt(declared, key).flatMap((path) =>
        attempt(reading, () => rendered(path, reading)) ?? []
      );
    return paths.map((path) => join(reading.files.root, String(path)));
  }

  files(kind: Parameters<Layout["roots"]>[0], pattern: RegExp): DbtFile[] {
    return this.roots(kind).flatMap((root) =>
      filesUnder(root).filter((path) => pattern.test(path)).map((path) => ({
        name: parse(path).name,
        path,
        file: this.reading.files.name(path),
        folders: relative(root, path).split(sep).slice(0, -1),
      }))
    );
  }

  /** The layers of settings for the thing of this kind at `path`: its folders, then its name. */
  layers(kind: Kind, path: readonly string[]): Declared[] {
    const keys = kind === "data_tests" ? ["tests", kind] : [kind];
    return keys.flatMap((key) => folderLayers(partOf(this.declared, key), [this.name, ...path]));
  }

  /** Those under the project's own name win over the global ones. */
  vars(): Variables {
    const all = partOf(this.declared, "vars");
    const own = entriesOf(partOf(all, this.name));
    const global = entriesOf(all).filter(([name]) => name !== this.name || own.length === 0);
    const values = [...global, ...own].map((
      [name, part],
    ) => [name, attempt(this.reading, () => rendered(part, this.reading)) ?? null]);
    return Object.fromEntries(values);
  }

  /** Names what dbt would run in this project, and tieout would not. */
  refuseUnsupported(): void {
    const { declared, reading } = this;
    refuseOtherKeys(declared, { known: KEYS, reading });
    const roots = (["model", "seed", "test"] as const).flatMap((kind) => this.roots(kind));
    reading.problems.push(...roots.flatMap((root) => reading.files.brokenLinks(root)));
    for (const key of ["on-run-start", "on-run-end"]) {
      if (listAt(declared, key).length === 0) continue;
      const place = declared.placeOf(key);
      unsupported({ feature: "hooks", what: `hooks (${key})`, place }, reading);
    }
    const unrun = [
      { feature: "snapshots", what: "snapshots", found: this.files("snapshot", /\.sql$/i) },
      { feature: "python", what: "Python models", found: this.files("model", /\.py$/i) },
      { feature: "functions", what: "functions", found: this.files("function", /\.(sql|py)$/i) },
    ];
    for (const { found, ...kind } of unrun) {
      for (const { file } of found) unsupported({ ...kind, place: { file, line: 1 } }, reading);
    }
    for (const entry of this.#packages()) {
      const name = ["package", "git", "local", "name"].map((key) => textAt(entry, key)).find(
        Boolean,
      );
      if (name && KNOWN_PACKAGE.test(name)) continue;
      const feature = name?.replace(/^.*\/|\.git$/g, "") ?? "packages";
      unsupported({ feature, what: `the package ${feature}`, place: entry.placeOf() }, reading);
    }
    if (existsSync(join(reading.files.root, ".dbtignore"))) {
      const place = { file: ".dbtignore", line: 1 };
      unsupported({ feature: ".dbtignore", what: ".dbtignore", place }, reading);
    }
  }

  #packages(): Declared[] {
    const { files } = this.reading;
    return ["packages.yml", "dependencies.yml"].flatMap((name) =>
      attempt(this.reading, () => {
        const source = files.read(join(files.root, name));
        const list = source && declaredInYaml(source);
        return list && [...listAt(list, "packages"), ...listAt(list, "projects")];
      }) ?? []
    );
  }
}
