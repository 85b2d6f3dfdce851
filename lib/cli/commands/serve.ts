import { Option } from "commander";
import type { Diagnostic } from "../../core/diagnostic.ts";
import { resolveFolders } from "../../project/folders.ts";
import { oneLine } from "../../report/text.ts";
import { invalidValue, type ProjectFlags, readProjectFlags, repeatable } from "../flags.ts";
import { print, printLines, stderr, stdout } from "../output.ts";
import { EXIT, type Subcommand } from "../subcommand.ts";

interface Flags extends ProjectFlags {
  port: string;
  host: string;
  reviewer?: string[];
}

const HIGHEST_PORT = 65_535;

export const serve: Subcommand<Flags> = {
  name: "serve",
  summary: "open the review desk in a browser, with an HTTP API",
  options: [
    new Option("--port <port>", "the port to listen on, or 0 for any").default("8437"),
    new Option("--host <address>", "the address to listen on").default("127.0.0.1"),
    repeatable("--reviewer <name>", "print a URL whose decisions are recorded under this name"),
  ],
  examples: ["serve", "serve --port 0 --reviewer NAME"],

  async run(flags) {
    const options = readProjectFlags(flags, [...flagProblems(flags)]);
    const { requireFolder } = await import("../../project/project.ts");
    requireFolder(resolveFolders(options).project, "--project");
    const { startServer } = await import("../../server/server.ts");
    const { host, port, reviewer: reviewers = [] } = flags;
    await using server = await startServer(options, { host, port: Number(port), reviewers });
    const stopped = new Promise<void>((resolve) => {
      for (const signal of ["SIGINT", "SIGTERM"] as const) Deno.addSignalListener(signal, resolve);
    });
    const lines = server.links.map(({ url, reviewer }) => reviewer ? `${url} ${reviewer}` : url);
    printLines(stdout, lines.map(oneLine));
    if (server.isExposed) {
      print(stderr, "Other machines can reach this, and its tokens travel unencrypted.\n");
    }
    print(stderr, "Open the URL in a browser. Ctrl-C stops the server.\n");
    await stopped;
    return EXIT.passed;
  },
};

function* flagProblems({ port, host }: Flags): Generator<Diagnostic> {
  if (!/^\d+$/.test(port) || Number(port) > HIGHEST_PORT) {
    const hint = `Give a whole number up to ${HIGHEST_PORT}, or 0 for any free port.`;
    yield invalidValue("--port", { value: port, hint });
  }
  if (host.trim() === "") {
    yield {
      code: "invalid-flag",
      message: "--host is empty",
      hint: "Give an address. If a shell variable should, check that it is set.",
    };
  }
}
