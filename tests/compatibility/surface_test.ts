/** Holds tieout to the names in `pinned.txt`: those that the user docs of the last release show. */

import { fromMarkdown } from "mdast-util-from-markdown";
import { deepStrictEqual as same, ok } from "node:assert/strict";
import { join } from "node:path";
import { ROOT } from "../support.ts";
import { filesUnder } from "./support.ts";
import { offered } from "./surface.ts";

const PINNED = join(import.meta.dirname, "pinned.txt");
const FOR_MAINTAINERS = /^(architecture|contributing|dependencies|measurements)\.md$/;

/** The words and paths that these pages of the manual set as code. */
function shownIn(pages) {
  const codeIn = ({ type, value, children = [] }) =>
    /code$/i.test(type) ? value : children.map(codeIn).join(" ");
  const code = pages.map((page) =>
    codeIn(fromMarkdown(Deno.readTextFileSync(join(ROOT, "docs", page))))
  ).join(" ");
  return new Set(code.match(/\/api\/[\w/{}.]+|[\w-]+/g));
}

/** A line for each place, with its documented names. A key's parents must be documented too. */
function pin(names) {
  const pages = filesUnder(join(ROOT, "docs"));
  const shown = shownIn(pages.filter((page) => /\.md$/.test(page) && !FOR_MAINTAINERS.test(page)));
  const documented = names.filter(([where, name, page]) =>
    (page ? shownIn([`${page}.md`]) : shown).has(name) &&
    where.split(".").slice(1).every((key) => shown.has(key))
  );
  return Array.from(
    Map.groupBy(documented, ([where]) => where),
    ([where, group]) => `${where}: ${[...new Set(group.map(([, name]) => name))].sort().join(" ")}`,
  ).sort().join("\n") + "\n";
}

Deno.test("every name that the last release documented is still there", async () => {
  const names = await offered();
  if (Deno.args.includes("--pin")) Deno.writeTextFileSync(PINNED, pin(names));

  const pinned = Deno.readTextFileSync(PINNED).trim().split(/\r?\n/).flatMap((line) => {
    const [where, list] = line.split(": ");
    return list.split(" ").map((name) => `${where}: ${name}`);
  });
  ok(pinned.includes("config.gateway: hide"), "The pin has lost its content");
  const present = new Set(names.map(([where, name]) => `${where}: ${name}`));
  const gone = pinned.filter((name) => !present.has(name));
  same(
    gone,
    [],
    `Programs may rely on:\n\n${gone.join("\n")}\n\nBring it back. If users gain by the break, ` +
      "put the upgrade step in CHANGELOG.md and take the name out of pinned.txt.",
  );
});
