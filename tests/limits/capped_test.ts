/** Runs each file of `capped/` in a process that dies if it outgrows its heap or its CPU time. */

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support.ts";

const HEAP_MB = 512;
const CPU_SECONDS = 120;
const FOLDER = join(import.meta.dirname, "capped");

for (const file of readdirSync(FOLDER)) {
  Deno.test(`${file} passes in ${HEAP_MB} MB of heap and ${CPU_SECONDS} s of CPU @slow`, async () => {
    const test = [Deno.execPath(), "test", "-A", "--no-check", join(FOLDER, file)];
    const { code, signal, stdout, stderr } = await new Deno.Command("sh", {
      args: ["-c", `ulimit -t ${CPU_SECONDS} && exec "$@"`, "sh", ...test],
      cwd: ROOT,
      // Both caps pass to the processes that it starts.
      env: { DENO_V8_FLAGS: `--max-old-space-size=${HEAP_MB}`, NO_COLOR: "1" },
    }).output();
    const said = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes)).join("");
    assert.deepEqual({ code, signal }, { code: 0, signal: null }, said);
    assert.match(said, /^ok \| [1-9]\d* passed/m);
  });
}
