import type { Resource } from "../../project/selector.ts";
import { joinLines, oneLine, renderJson } from "../../report/text.ts";
import { pad, widest } from "../../report/table.ts";
import {
  PRETTY_OR_JSON,
  prettyOrJsonOption,
  type ProjectFlags,
  readProjectFlags,
  type SelectorFlags,
  selectorOptions,
  unknownFormats,
} from "../flags.ts";
import { print, stdout } from "../output.ts";
import { EXIT, type Subcommand } from "../subcommand.ts";

interface Flags extends ProjectFlags, SelectorFlags {
  format: string;
}

export const ls: Subcommand<Flags> = {
  name: "ls",
  summary: "list the sources, models, checks and sessions that a selection picks, and run nothing",
  options: [
    ...selectorOptions(),
    prettyOrJsonOption(),
  ],
  examples: ["ls --select +orders", "ls --select tag:daily --format json"],

  async run(flags) {
    const { format, select, exclude } = flags;
    const options = readProjectFlags(flags, unknownFormats([format], PRETTY_OR_JSON));
    const { listResources } = await import("../../explore/list.ts");
    const resources = await listResources({ ...options, select, exclude });
    print(stdout, format === "json" ? renderJson(resources) : asColumns(resources));
    return EXIT.passed;
  },
};

function asColumns(resources: Resource[]): string {
  const rows = resources.map(({ kind, name, file, tags }) =>
    [kind, name, file, tags.map((tag) => `tag:${tag}`).join(" ")].map(oneLine)
  );
  const widths = rows[0]?.map((_, i) => widest(rows.map((row) => row[i]!))) ?? [];
  return joinLines(
    rows.map((row) => row.map((cell, i) => pad(cell, { width: widths[i]! })).join("  ")),
  );
}
