/** Throwaway projects, and the real command run on them. */

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "..");

/** A path under the public data sets that lie beside the checkout, where they are present. */
export function shared(...parts) {
  return join(ROOT, "..", "shared", "data", ...parts);
}

/** A test that reads a shared data set. Where that is absent it skips, and its name says why. */
export function testWithShared(folder, name, fn) {
  const ignore = !existsSync(shared(folder));
  Deno.test({
    name: ignore ? `${name} (skipped: needs ../shared/data/${folder})` : name,
    ignore,
    fn,
  });
}

/**
 * A project in a temporary folder, for `using`. A string or bytes are written as they are. Any
 * other value becomes JSON, or the default export of a `.ts` file.
 */
export function project(files = {}) {
  const dir = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "tieout-" }));
  const write = (more) => {
    for (const [name, content] of Object.entries(more)) {
      const path = join(dir, name);
      Deno.mkdirSync(dirname(path), { recursive: true });
      if (content instanceof Uint8Array) Deno.writeFileSync(path, content);
      else {Deno.writeTextFileSync(
          path,
          typeof content === "string" ? content : literal(name, content),
        );}
    }
  };
  write(files);
  return {
    dir,
    write,
    path: (...parts) => join(dir, ...parts),
    read: (name) => Deno.readTextFileSync(join(dir, name)),
    tieout: (...args) => tieout([...args, "--project", dir]),
    [Symbol.dispose]: () => Deno.removeSync(dir, { recursive: true }),
  };
}

/** The same, on SQLite: for SQL, files or messages that are that engine's own. */
export function sqliteProject(files = {}) {
  const onSqlite = ({ "tieout.config.ts": config, ...others }) => ({
    ...others,
    ...config && {
      "tieout.config.ts": typeof config === "string"
        ? config.replace("export default {", 'export default { engine: "sqlite",')
        : { engine: "sqlite", ...config },
    },
  });
  const folder = project(onSqlite({ "tieout.config.ts": {}, ...files }));
  return { ...folder, write: (more) => folder.write(onSqlite(more)) };
}

function literal(name, value) {
  const json = JSON.stringify(value, null, 2);
  return name.endsWith(".ts") ? `export default ${json};\n` : `${json}\n`;
}

/** Runs the command in a process of its own. */
export async function tieout(args, { cwd = ROOT, env = {} } = {}) {
  const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", join(ROOT, "main.ts"), ...args],
    cwd,
    env: { NO_COLOR: "1", ...env },
  }).output();
  const text = new TextDecoder();
  return { code, stdout: text.decode(stdout), stderr: text.decode(stderr) };
}

/** The problems for which `running` rejects, each as `file:line code: message (hint)`. */
export async function problemsOf(running) {
  const error = await running.then(() => new Error("the run was not refused"), (error) => error);
  if (!error.problems) throw error;
  return error.problems.map(showProblem);
}

export function showProblem({ place, code, message, hint }) {
  return `${place ? `${place.file}:${place.line} ` : ""}${code}: ${message} (${hint})`;
}

/** Apart from tieout's own, which is under test. */
export function sha256(text) {
  return createHash("sha256").update(text).digest("hex");
}
