import { deepStrictEqual as same } from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { filesUnder, RELEASES, STORED } from "./support.ts";

const HASHES = { "0.1.0": "19d2003ec153eccad7db24c80d3cd0ca06d5f97d2c385289982b65ed36259042" };

function hashOf(folder) {
  const hash = createHash("sha256");
  for (const file of filesUnder(folder)) {
    hash.update(file).update(Deno.readFileSync(join(folder, file)));
  }
  return hash.digest("hex");
}

Deno.test("what each release stored is as that release wrote it", () => {
  same(Object.fromEntries(RELEASES.map((name) => [name, hashOf(join(STORED, name))])), HASHES);
});
