/** Throwaway projects, and the real command run on them. */

import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "..");
const IS_STRICT = Boolean(Deno.env.get("CI_STRICT"));

/** A path under the public data sets that lie beside the checkout, where they are present. */
export function shared(...parts) {
  return join(ROOT, "..", "shared", "data", ...parts);
}

/**
 * A test that reads a shared data set. Where that is absent it skips, and its name says why. Under
 * `CI_STRICT` it fails instead, unless the machine has no `../shared` at all.
 */
export function testWithShared(folder, name, fn) {
  const missing = existsSync(shared(folder)) ? undefined : `needs ../shared/data/${folder}`;
  testUnless(missing, { name, fn, isRequired: IS_STRICT && existsSync(shared("..")) });
}

/**
 * A slow test that needs a server or a program. `missing` says what this machine lacks, if anything.
 * The test then skips, and its name says why. Under `CI_STRICT` it fails instead.
 */
export function testNeeding(missing, name, fn) {
  testUnless(missing, {
    name: name.endsWith("@slow") ? name : `${name} @slow`,
    fn,
    isRequired: IS_STRICT,
  });
}

function testUnless(missing, { name, fn, isRequired }) {
  const ignore = missing !== undefined && !isRequired;
  Deno.test({
    name: ignore ? `${name} (skipped: ${missing})` : name,
    ignore,
    async fn(t) {
      if (missing !== undefined) throw new Error(`Cannot skip under CI_STRICT: ${missing}`);
      await fn(t);
    },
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
    tieoutProcess: (...args) => tieoutProcess([...args, "--project", dir]),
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

/**
 * Runs a command in this process, and gives its exit code and what it printed. With a `cwd` or an
 * `env`, which belong to a whole process, it is `tieoutProcess`.
 */
export async function tieout(args, options) {
  if (options) return await tieoutProcess(args, options);
  // Loaded here, as most tests run no command.
  const { runCommand } = await import("../lib/cli/program.ts");
  const { withStreams } = await import("../lib/cli/output.ts");
  const [stdout, stderr] = [pipe(), pipe()];
  const code = await withStreams({ stdin: pipe(), stdout, stderr }, () => runCommand(args));
  return { code, stdout: stdout.text(), stderr: stderr.text() };
}

function pipe() {
  const written = [];
  return {
    isTerminal: () => false,
    writeSync(bytes) {
      written.push(Buffer.from(bytes));
      return bytes.length;
    },
    text: () => Buffer.concat(written).toString(),
  };
}

/**
 * Runs the command in a process of its own, which costs far more. A test needs that if it is about
 * what goes to the console or comes from a child process, if the project's code exits or never
 * returns, or if it edits a module that a project's file imports, which Deno would not load again.
 */
export async function tieoutProcess(args, { cwd = ROOT, env = {} } = {}) {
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
