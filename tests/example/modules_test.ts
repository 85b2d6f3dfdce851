import assert from "node:assert/strict";
import { join } from "node:path";
import { project, ROOT } from "../support.ts";

const SPY = `import { registerHooks } from "node:module";
registerHooks({
  resolve(specifier, context, next) {
    const resolved = next(specifier, context);
    console.error("loads", resolved.url);
    return resolved;
  },
});`;

const UNNEEDED =
  /@stdlib|@ai-sdk|@modelcontextprotocol|@duckdb|\/vega|\/lib\/((copilot|mcp|init)\/|experiment\/(?!check\.ts))/;

Deno.test("checking the example loads nothing that only other commands and checks need @slow", async () => {
  using scratch = project({ "spy.js": SPY });
  const check = [join(ROOT, "main.ts"), "check", "--out", scratch.path("out")];
  const { stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--preload", scratch.path("spy.js"), ...check],
    cwd: ROOT,
  }).output();
  const loaded = [...new TextDecoder().decode(stderr).matchAll(/^loads (.*)/gm)]
    .map(([, url]) => url);
  assert.ok(loaded.some((url) => url.endsWith("/lib/session/checks/noise.ts")));
  assert.ok(loaded.some((url) => url.includes("/zod/")));
  assert.deepEqual(loaded.filter((url) => UNNEEDED.test(url)), []);
});
