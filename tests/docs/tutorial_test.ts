/**
 * Follows the tutorial as a reader does. A `console` block is commands with their output, and a
 * command exits 0 unless its comment says otherwise. Any other block is the text of, or a diff to,
 * the file that the paragraph above it names last.
 */

import assert from "node:assert/strict";
import { join } from "node:path";
import { shell } from "../install/support.ts";
import { project, ROOT, tieout } from "../support.ts";
import { assertShows, nodesOf, readPage } from "./pages.ts";

async function enter(transcript, where) {
  for (const exchange of transcript.split(/\n(?=\$ )/)) {
    const [prompt, ...shown] = exchange.split("\n");
    const [, command, exits = "0"] = prompt.match(/^\$ (.+?)(?: {2}# exits (\d+))?$/);
    const { code, stdout } = await shell(`exec 2>&1; ${command}`, where);
    assertShows(stdout, shown);
    assert.equal(code, Number(exits), prompt);
  }
}

function patched(text, diff) {
  const [before, after] = ["-", "+"].map((sign) =>
    diff.split("\n").filter((line) => line.startsWith(sign)).map((line) => line.slice(1)).join("\n")
  );
  const parts = text.split(before);
  assert.equal(parts.length, 2, `The file must have this once:\n${before}`);
  return parts.join(after);
}

Deno.test("the tutorial's files and commands give the output and exit codes that it shows @slow", async () => {
  using folder = project();
  using bin = project({
    tieout: `#!/bin/sh\nexec "$TUTORIAL_DENO" run -A "$TUTORIAL_MAIN" "$@"\n`,
  });
  Deno.chmodSync(bin.path("tieout"), 0o755);
  const env = {
    PATH: `${bin.dir}:${Deno.env.get("PATH")}`,
    TUTORIAL_DENO: Deno.execPath(),
    TUTORIAL_MAIN: join(ROOT, "main.ts"),
  };

  const { children } = readPage("docs/tutorial.md");
  for (const [index, { type, lang, value }] of children.entries()) {
    if (type !== "code") continue;
    if (lang === "console") {
      await enter(value, { cwd: folder.dir, env });
      continue;
    }
    const file = nodesOf(children[index - 1], "inlineCode").at(-1).value;
    const text = lang === "diff" ? patched(folder.read(file), value) : `${value}\n`;
    // Not `folder.write`, which would make the folders that the page must tell a reader to make.
    Deno.writeTextFileSync(folder.path(file), text);
  }

  assert.match(folder.read("sessions/september/releases/v1/final.md"), /fell 25%, from \$1,200/);
  assert.match(folder.read(".tieout/report.html"), /\(1200 − 900\) \/ 1200 × 100/);
});

Deno.test("the example prints what the README shows", async () => {
  using out = project();
  const { code, stdout } = await tieout(["check", "--out", out.dir]);
  const { value } = nodesOf(readPage("README.md"), "code").find(({ lang }) => lang === "text");
  assertShows(stdout, value.split("\n"));
  assert.equal(code, 0);
});
