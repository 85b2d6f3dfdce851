/** A program of the user's as a model: the prompt on its standard input, the reply on its output. */

import { Buffer } from "node:buffer";
import { type ChildProcess, spawn } from "node:child_process";
import { LIMITS } from "../../core/limits.ts";
import { onProcessExit } from "../../engines/process/cleanup.ts";
import type { ModelSettings } from "../../project/copilot_settings.ts";
import {
  type Fault,
  likelySecrets,
  type Provider,
  replyTooLarge,
  SETUP_HINT,
  systemWithSchema,
  withoutValues,
} from "./provider.ts";

/** `EX_TEMPFAIL` of sysexits.h: a command's 429. */
const TRY_LATER = 75;

/** How the command ended. `code` is a string if it could not be started. */
interface Ending {
  code: number | string | null;
  signal?: string | null;
  stdout: string;
  stderr: string;
  flooded: boolean;
}

export function commandProvider(
  { command: [program, ...args] }: Extract<ModelSettings, { provider: "command" }>,
  { cwd }: { cwd?: string },
): Provider {
  return {
    async send(request, { signal }) {
      if (request.images.length > 0) {
        const problem = { code: "model-refused", message: "A command takes no images", hint: "" };
        return { problem, retry: { afterMs: 0, withoutImages: true } };
      }
      const env = { ...Deno.env.toObject(), TIEOUT_AGENT: request.agent };
      // In a group of its own, so that what it starts can be killed with it.
      const child = spawn(program, args, { cwd, env, detached: true });
      const ended = endingOf(child, signal);
      await using _cleanup = child.pid
        ? await onProcessExit({ kind: "kill", group: child.pid })
        : null;
      // A command that reads no input is judged by its exit code and output.
      child.stdin?.on("error", () => {}).end(`${systemWithSchema(request)}\n\n${request.prompt}\n`);
      const ending = await ended;
      signal.throwIfAborted();
      return ending.code === 0 && !ending.flooded
        ? { text: ending.stdout }
        : faultOf(ending, program);
    },
  };
}

/** Kills the command's whole group on `abort`, or once it has printed too much. */
function endingOf(child: ChildProcess, abort: AbortSignal): Promise<Ending> {
  const printed = { stdout: "", stderr: "", flooded: false };
  function kill(): void {
    try {
      if (child.pid) Deno.kill(-child.pid, "SIGKILL");
    } catch {
      // All of it has ended already.
    }
    // A process that has left the group may hold these open.
    for (const stream of child.stdio) stream?.destroy();
  }
  for (const name of ["stdout", "stderr"] as const) {
    child[name]?.setEncoding("utf8").on("data", (text: string) => {
      printed[name] += text;
      printed.flooded ||= Buffer.byteLength(printed[name]) > LIMITS.reply.most;
      if (printed.flooded) kill();
    });
  }
  abort.addEventListener("abort", kill);
  return new Promise<Ending>((resolve) => {
    child.on("error", ({ code = "" }: NodeJS.ErrnoException) => resolve({ code, ...printed }));
    child.on("close", (code, signal) => resolve({ code, signal, ...printed }));
  }).finally(() => abort.removeEventListener("abort", kill));
}

function faultOf({ code, signal, stderr, flooded }: Ending, program: string): Fault {
  const subject = `The model's command "${program}"`;
  const failed = (what: string) => ({
    code: code === TRY_LATER ? "model-busy" : "model-refused",
    message: `${subject} ${what}`,
    hint: "Run it yourself with a prompt on standard input. It must print the reply and exit 0.",
  });
  if (flooded) return replyTooLarge();
  if (typeof code === "string") {
    const message = `${subject} cannot be started (${code})`;
    const hint =
      `Give the program and each argument as an item of its own: no shell runs it. ${SETUP_HINT}`;
    return { problem: { code: "model-unreachable", message, hint } };
  }
  const said = withoutValues(stderr, likelySecrets()).trim().slice(-500);
  const ending = signal ? `was ended by ${signal}` : `exited with ${code}`;
  const problem = failed(said ? `${ending}: ${said}` : ending);
  return code === TRY_LATER ? { problem, retry: {} } : { problem, billed: true };
}
