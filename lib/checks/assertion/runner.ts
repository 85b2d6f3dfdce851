/**
 * Runs the `assert` functions of a project's tests. They run in `assertion_process.ts`, since only
 * killing a process stops every endless loop: `node:vm` times out only the code before the first
 * wait for I/O, and a terminated thread keeps spinning. `no_verdict.ts` then judges whether a
 * function that did not fail checked anything, and `definitions.ts` finds its helpers for that.
 */

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { Failure } from "../../core/diagnostic.ts";
import type { ResultSet, Row } from "../../core/value.ts";
import { SqlError } from "../../engines/engine.ts";
import { configFlags, permissionFlags } from "../../engines/process/channel.ts";
import { QueryProcess } from "../../engines/process/pool.ts";
import { type Origin, originOf } from "../../project/module_file.ts";
import { LOAD_SECONDS } from "../../project/own_code.ts";
import type { Answer, Request } from "./assertion_process.ts";
import { requireVerdict } from "./no_verdict.ts";

/** Fails the test by throwing, or by returning `false`. */
export type Assertion = (rows: Row[]) => unknown;

/** Takes one assertion at a time. They share a process, and so any state, until one is stopped. */
export class AssertionRunner implements AsyncDisposable {
  readonly #signal?: AbortSignal;
  #process?: QueryProcess<Request, Answer>;
  #config = configFlags();

  constructor(signal?: AbortSignal) {
    this.#signal = signal;
  }

  /** Starts the process ahead of the first assertion. */
  start(): QueryProcess<Request, Answer> {
    const module = new URL("./assertion_process.ts", import.meta.url);
    return this.#process ??= new QueryProcess({
      module,
      flags: [...this.#config, ...permissionFlags()],
    });
  }

  /** Why the assertion failed, or undefined if it passed. Throws a `Failure` if it did neither. */
  async run(
    assertion: Assertion,
    { result, seconds }: { result: ResultSet; seconds: number },
  ): Promise<string | undefined> {
    const origin = originOf(assertion);
    const code = String(assertion);
    await this.#load(origin, { code, result });
    const answer = await this.#ask({ kind: "run" }, { subject: "The assertion", seconds });
    if (answer.kind === "loaded") throw new Error("The assertion was loaded and not run");
    if (answer.kind === "threw") return stripVTControlCharacters(answer.message).trim();
    if (answer.value === "false") return "it returned false";
    requireVerdict(code, { returned: answer.value, origin });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#stop();
  }

  async #load(origin: Origin, given: { code: string; result: ResultSet }): Promise<void> {
    const { address, path, source } = origin;
    const answer = await this.#ask({ kind: "load", address, path, ...given }, {
      subject: `Loading ${source.file}`,
      seconds: LOAD_SECONDS,
    });
    if (answer.kind !== "threw") return;
    // Under `deno test`, the file's imports may come from the project's own deno.json.
    const config = denoConfigAbove(source.path);
    if (config !== undefined && this.#config[0] !== `--config=${config}`) {
      this.#config = [`--config=${config}`];
      await this.#stop();
      return await this.#load(origin, given);
    }
    throw new Failure({
      code: "module-failed",
      message: `Cannot load ${source.file} again to run the assertion: ` +
        answer.message.split("\n")[0],
      hint: "Assertions run in a process of their own. Make the file give the same tests each " +
        "time that it is loaded, and run again.",
    });
  }

  async #ask(
    request: Request,
    { subject, seconds }: { subject: string; seconds: number },
  ): Promise<Answer> {
    const limits = { setup: null, maxSeconds: seconds, signal: this.#signal };
    try {
      return await this.start().ask(request, limits);
    } catch (error) {
      if (!(error instanceof SqlError)) throw error;
      await this.#stop();
      if (error.cause.kind === "timeout") {
        throw new Failure({
          code: "never-finished",
          message: `${subject} had not finished after ${seconds} s`,
          hint: "Look for a loop that never ends or a promise that is never resolved, or raise " +
            "the test's max_seconds.",
        });
      }
      throw new Failure({
        code: "process-stopped",
        message: `${subject} ended its process before it gave a verdict`,
        hint: "Throw or return in place of a call of exit(). Standard error shows any other cause.",
      });
    }
  }

  async #stop(): Promise<void> {
    await this.#process?.[Symbol.asyncDispose]();
    this.#process = undefined;
  }
}

function denoConfigAbove(path: string): string | undefined {
  const folder = dirname(path);
  if (folder === path) return;
  const configs = ["deno.json", "deno.jsonc"].map((name) => join(folder, name));
  return configs.find((config) => existsSync(config)) ?? denoConfigAbove(folder);
}
