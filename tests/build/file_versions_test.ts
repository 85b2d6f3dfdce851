import assert from "node:assert/strict";
import { statSync, truncateSync, utimesSync } from "node:fs";
import { mock } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { isUnchanged, versionOf } from "../../lib/build/source_files.ts";
import { project } from "../support.ts";

// The SHA-256 of "abc", from FIPS 180-2.
const ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

/** The version as taken `age` milliseconds after the file last changed. */
async function versionAt(path, { age, known }) {
  const changed = statSync(path).ctimeMs;
  const clock = mock.method(Date, "now", () => changed + age);
  try {
    return await versionOf(path, known);
  } finally {
    clock.mock.restore();
  }
}

Deno.test("a stamp is believed only if it was taken after the clock had moved on", async () => {
  using folder = project({ f: "abc" });
  const path = folder.path("f");
  const settled = { ...await versionAt(path, { age: 5000 }), id: "earlier content" };
  const racy = { ...await versionAt(path, { age: 1 }), id: "earlier content" };
  assert.equal((await versionOf(path, settled)).id, "earlier content");
  assert.equal((await versionOf(path, racy)).id, ABC);
  assert.equal(await isUnchanged(path, racy), false);
});

Deno.test("a write that keeps the size and puts mtime back is noticed", async () => {
  using folder = project({ f: "xyz" });
  const path = folder.path("f");
  utimesSync(path, 1e9 + 0.5, 1e9 + 0.5);
  const racy = await versionOf(path);
  const rewrite = (f) => (folder.write({ f }), utimesSync(path, 1e9 + 0.5, 1e9 + 0.5));
  rewrite("abc");
  assert.equal((await versionOf(path, racy)).id, ABC);

  rewrite("xyz");
  let settled;
  while (!(settled = await versionOf(path)).isSettled) await sleep(50);
  rewrite("abc");
  assert.equal((await versionOf(path, settled)).id, ABC);
  assert.equal(await isUnchanged(path, settled), false);
});

Deno.test("a large file is hashed only when it may be the same as before, or is dated in the future", async () => {
  using folder = project({ f: "" });
  const path = folder.path("f");
  truncateSync(path, 17e6);
  const first = await versionOf(path);
  assert.equal(first.id, first.stamp);
  assert.match((await versionAt(path, { age: -60_000 })).id, /^\w{64}$/);
  utimesSync(path, 1e9, 1e9);
  assert.match((await versionAt(path, { age: 5000, known: first })).id, /^\w{64}$/);
});
