/** A folder with dbt_project.yml, translated into the parts of any other project. */

import { join } from "node:path";
import { type Declared, partOf, validate } from "../core/declared.ts";
import type { Diagnostic } from "../core/diagnostic.ts";
import { sameName } from "../core/names.ts";
import type { Value } from "../core/value.ts";
import { isServer } from "../engines/registry.ts";
import { sourceSettings } from "../sources/source.ts";
import type { LoadedConfig } from "../project/config.ts";
import type { ProjectFiles, TextFile } from "../project/files.ts";
import type { MacroOptions } from "../project/macros.ts";
import type { TemplateScope } from "../project/render.ts";
import type { ModelFile } from "../project/tables.ts";
import { overrideVariables, type Variables } from "../project/variables.ts";
import { contractTests } from "./contracts.ts";
import { type Description, descriptionsOf } from "./descriptions.ts";
import { freshnessTests } from "./freshness.ts";
import { genericTests } from "./generic_tests.ts";
import { Layout } from "./layout.ts";
import { modelFile } from "./models.ts";
import { findNodes, isEnabled } from "./nodes.ts";
import { refuseReplacedMacros, refuseWarnError } from "./overrides.ts";
import { NO_PROFILE, readProfile } from "./profile.ts";
import { readProperties } from "./properties.ts";
import type { Reading } from "./reading.ts";
import { seedSource } from "./seeds.ts";
import { singularTests } from "./singular_tests.ts";
import { findDbtSources } from "./sources.ts";
import { declareTests } from "./testing.ts";
import { unitTests } from "./unit_tests.ts";
import { rendered, renderValue } from "./values.ts";
import { declaredInYaml, translated } from "./yaml_file.ts";

export interface DbtProject {
  /** tieout.config.ts, laid over what dbt's files say. */
  config: LoadedConfig;
  models: ModelFile[];
  /** The table behind each `source()`, by `group.name` in lower case. */
  sources: ReadonlyMap<string, string>;
  macros: { paths: string[]; dbt: MacroOptions["dbt"] };
  /** By table name. */
  descriptions: ReadonlyMap<string, Description>;
  /** The `unique_id` of each table, by its name. */
  tableIds: ReadonlyMap<string, string>;
  /** Its tests, as checks files would declare them. */
  declareTests(scope: TemplateScope, options: { strict?: boolean }): Declared[];
}

export interface Opening {
  files: ProjectFiles;
  config: LoadedConfig;
  overrides: Record<string, Value>;
  /** Told of each variable that a value in the YAML asks for. */
  onVariable(name: string): void;
  problems: Diagnostic[];
}

/** Throws a `Failure` if dbt_project.yml or the profile cannot be read. */
export function openDbtProject(source: TextFile, opening: Opening): DbtProject {
  const { files, config, overrides, onVariable, problems } = opening;
  const declared = declaredInYaml(source);
  // The profile is rendered before there is a target, and variables before there are variables.
  const known: { vars: Variables; target?: object } = { vars: overrides };
  const reading: Reading = {
    files,
    problems,
    ignored: config.settings.dbt.ignore,
    render: (text, place) => renderValue(text, { ...known, onVariable, place }),
  };
  const layout = new Layout(declared, reading);
  const profileName = rendered(partOf(declared, "profile"), reading);
  const profile = profileName ? readProfile(String(profileName), reading) : NO_PROFILE;
  const engine = config.namesEngine ? config.settings.engine : profile.engine();
  known.target = profile.target;
  const vars = { ...layout.vars(), ...config.settings.vars };
  known.vars = overrideVariables(vars, { overrides, problems: [] });
  layout.refuseUnsupported();
  refuseWarnError(layout);

  const properties = readProperties(layout);
  const models = findNodes("model", { layout, entries: properties.models });
  const seeds = findNodes("seed", { layout, entries: properties.seeds });
  const sources = findDbtSources(properties.sources, {
    layout,
    profile,
    isServer: isServer(engine),
    seeds,
    placed: Object.entries(config.settings.sources)
      .flatMap(([name, { path, table }]) => path ?? table ? [name] : []),
  });
  const loaded = new Map([
    ...seeds.filter(isEnabled).map((seed) => [seed.name, seedSource(seed, reading)] as const),
    ...sources.flatMap(({ name, location, entry }) =>
      location ? [[name, translated(location, entry)] as const] : []
    ),
  ]);
  const tables = [...seeds, ...sources, ...models];

  return {
    config: withSources({ ...config, settings: { ...config.settings, engine, vars } }, {
      loaded,
      problems,
    }),
    models: models.flatMap((model) => modelFile(model, reading) ?? []),
    sources: new Map(sources.map(({ label, name }) => [label.toLowerCase(), name])),
    macros: {
      paths: [...layout.roots("macro"), ...layout.roots("test").map((at) => join(at, "generic"))],
      dbt: { name: layout.name, target: profile.target },
    },
    descriptions: descriptionsOf(tables, layout),
    tableIds: new Map([
      ...sources.map(({ name, label }) => [name, `source.${layout.name}.${label}`] as const),
      ...seeds.filter(isEnabled).map(({ name }) => [name, `seed.${layout.name}.${name}`] as const),
      ...models.map(({ name }) => [name, `model.${layout.name}.${name}`] as const),
    ]),
    declareTests(scope, { strict }) {
      if (scope.macros) refuseReplacedMacros(scope.macros, reading);
      // A table that the scope lacks is disabled, or else a problem already.
      const tested = tables.filter(({ name }) => scope.tables.has(name.toLowerCase()));
      const names = tables.map(({ name }) => name.toLowerCase());
      const disabled = new Set(names.filter((name) => !scope.tables.has(name)));
      const testing = { layout, scope, disabled, strict };
      const tests = [
        ...tested.flatMap((table) => genericTests(table, testing)),
        ...sources.filter((source) => tested.includes(source))
          .flatMap((source) => freshnessTests(source, reading)),
        ...models.filter((model) => tested.includes(model))
          .flatMap((model) => contractTests(model, reading)),
        ...singularTests(properties.data_tests, testing),
      ];
      const rules = strict ? "strict" : "dbt";
      return [...declareTests(tests, rules), ...unitTests(properties.unit_tests, testing)];
    },
  };
}

function withSources(
  config: LoadedConfig,
  { loaded, problems }: { loaded: Map<string, Declared>; problems: Diagnostic[] },
): LoadedConfig {
  const sources = { ...config.settings.sources };
  for (const [name, declared] of loaded) {
    const dbts = validate(declared, { schema: sourceSettings, subject: "source", problems });
    if (!dbts) continue;
    const key = Object.keys(sources).find((written) => sameName(written, name)) ?? name;
    const own = sources[key];
    delete sources[key];
    sources[name] = { ...dbts, ...own, types: { ...dbts.types, ...own?.types } };
  }
  return {
    ...config,
    settings: { ...config.settings, sources },
    placeOf: (...path) =>
      (path[0] === "sources" ? loaded.get(String(path[1]))?.placeOf() : undefined) ??
        config.placeOf(...path),
  };
}
