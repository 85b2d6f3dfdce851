/** dbt and DuckDB's client, from PyPI, in a Python environment that can be thrown away. */

import { join } from "node:path";
import { outputOf } from "./timing.ts";

/** From 1.12, dbt-core needs a download from outside PyPI to install. */
export const PACKAGES = [
  "dbt-core==1.11.16",
  "dbt-duckdb==1.12.0",
  "duckdb==2.0.0",
  "duckdb-cli==2.0.1",
];

/** The paths of the programs. */
export interface Tools {
  dbt: string;
  duckdb: string;
}

/** Installs whatever `folder` lacks. */
export async function installTools(folder: string): Promise<Tools> {
  const python = join(folder, "bin", "python");
  await outputOf({ command: "python3", args: ["-m", "venv", folder] });
  await outputOf({ command: python, args: ["-m", "pip", "install", "--quiet", ...PACKAGES] });
  // bin/duckdb is a Python launcher, whose time and memory are not part of the limit.
  const locate = "import duckdb_cli; print(duckdb_cli.__path__[0])";
  const client = (await outputOf({ command: python, args: ["-c", locate] })).trim();
  return { dbt: join(folder, "bin", "dbt"), duckdb: join(client, "duckdb") };
}
