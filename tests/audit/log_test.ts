import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { chainEntry } from "../../lib/audit/entry.ts";
import { appendToLog, chainFaults, linesFromEnd, readLog } from "../../lib/audit/log.ts";
import { project, ROOT } from "../support.ts";

/** Written by the first release. Never regenerate it: every later one must open it. */
const FIXTURE = Deno.readTextFileSync(join(import.meta.dirname, "version_1.jsonl"));
const LINES = FIXTURE.trimEnd().split("\n");

const append = (path, body = {}) => appendToLog(path, { run: "r", body });

async function inspect(path) {
  const { entries, faults } = await readLog(path);
  return { entries, faults: [...faults, ...chainFaults(entries)].map(({ message }) => message) };
}

/** A process that appends `count` entries, each with `size` characters of padding. */
function startWriter(path, { count, size }) {
  const code = `import { appendToLog } from "${pathToFileURL(join(ROOT, "lib/audit/log.ts"))}";
    const body = { padding: "x".repeat(${size}) };
    for (let i = 0; i < ${count}; i++) await appendToLog(Deno.args[0], { run: "child", body });`;
  return new Deno.Command(Deno.execPath(), { args: ["eval", code, path], cwd: ROOT }).spawn();
}

Deno.test("a version 1 log opens whole, and can be continued", async () => {
  using folder = project({ log: FIXTURE });
  await append(folder.path("log"));
  const { entries, faults } = await inspect(folder.path("log"));
  assert.deepEqual(faults, []);
  assert.deepEqual([entries[3].approval.decision, entries[4].status], ["edit", "rejected"]);
  // Computed with Python's json and hashlib.
  const last = "e3cdef69560d63cf621d1ede7f280726f51278596acc3bc8805e444e39f555f0";
  assert.deepEqual([entries[8].seq, entries[8].previous], [9, last]);
});

const resealed = JSON.stringify(
  chainEntry({ step: "S3" }, { run: "r", after: JSON.parse(LINES[1]) }),
);
const CHANGES = {
  "an edited field": [
    LINES.with(4, LINES[4].replace('"rejected"', '"done"')),
    "entry 5 was edited: it does not match its hash",
  ],
  "a field added to the last entry": [
    LINES.with(7, LINES[7].replace("{", '{"seen":true,')),
    "entry 8 was edited: it does not match its hash",
  ],
  "an edit with its hash made again": [
    LINES.with(2, resealed),
    "entry 3 was edited or replaced: entry 4 holds another hash for it",
  ],
  "a removed first entry": [LINES.slice(1), "entry 1 was removed"],
  "removed entries": [LINES.toSpliced(2, 3), "entries 3 to 5 were removed"],
  "swapped entries": [
    LINES.with(1, LINES[2]).with(2, LINES[1]),
    "entry 2 was reordered: it comes after entry 3",
  ],
  "a repeated entry": [[...LINES, LINES[1]], "entry 2 is repeated"],
  "an entry disguised as torn": [LINES.with(1, `${LINES[1]} <torn>`), "entry 2 was removed"],
  "a shortened last entry": [LINES.with(7, LINES[7].slice(0, 50)), "line 8 is not a log entry"],
  "JSON that is no entry": [[...LINES, "null"], "line 9 is not a log entry"],
};

for (const [name, [lines, fault]] of Object.entries(CHANGES)) {
  Deno.test(`reading a log names ${name}, and appending hides nothing`, async () => {
    const text = `${lines.join("\n")}\n`;
    using folder = project({ log: text });
    assert.deepEqual((await inspect(folder.path("log"))).faults, [fault]);
    await append(folder.path("log"));
    assert.ok(folder.read("log").startsWith(text));
    assert.ok((await inspect(folder.path("log"))).faults.includes(fault));
  });
}

Deno.test("an excerpt may start anywhere, but must be unbroken", () => {
  const entries = LINES.slice(3).map((line) => JSON.parse(line));
  assert.deepEqual(chainFaults(entries, { excerpt: true }), []);
  assert.deepEqual(chainFaults(entries.toSpliced(1, 1), { excerpt: true }), [
    { kind: "removed", seq: 5, message: "entry 5 was removed" },
  ]);
});

Deno.test("a byte-order mark and CRLF line ends are no damage", async () => {
  using folder = project({ log: `\uFEFF${FIXTURE.replaceAll("\n", "\r\n")}` });
  assert.equal((await append(folder.path("log"))).damage, undefined);
  const { entries, faults } = await inspect(folder.path("log"));
  assert.deepEqual([entries.length, faults], [9, []]);
});

Deno.test("a write cut at any byte spoils nothing, even a write that follows a cut one", async () => {
  using folder = project({ log: `${LINES[0]}\n{"version":1,"se` });
  const path = folder.path("log");
  await append(path, { note: "Zürich 🚲" });
  const whole = Deno.readFileSync(path);
  for (let size = Buffer.byteLength(LINES[0]); size <= whole.length; size++) {
    const left = whole.slice(0, size);
    Deno.writeFileSync(path, left);
    assert.deepEqual((await inspect(path)).faults, [], `${size} bytes`);
    assert.equal((await append(path)).damage, undefined);
    const { entries, faults } = await inspect(path);
    assert.deepEqual([entries.length, faults], [size < whole.length - 1 ? 2 : 3, []]);
    assert.deepEqual(Deno.readFileSync(path).slice(0, size), left);
  }
});

Deno.test("a writer killed with SIGKILL leaves a log that the next one continues @slow", async () => {
  using folder = project({ log: FIXTURE });
  const path = folder.path("log");
  for (let round = 0; round < 3; round++) {
    const { size } = Deno.statSync(path);
    const writer = startWriter(path, { count: 5, size: 8e6 });
    let exited = false;
    writer.status.then(() => exited = true);
    while (!exited && Deno.statSync(path).size === size) await sleep(0);
    writer.kill("SIGKILL");
    assert.equal((await writer.status).signal, "SIGKILL");
    const { entry, damage } = await append(path);
    const { entries, faults } = await inspect(path);
    assert.deepEqual([damage, faults, entries.at(-1)], [undefined, [], entry]);
  }
});

Deno.test("processes that append at once make one chain @slow", async () => {
  using folder = project();
  const writers = [1, 2, 3].map(() => startWriter(folder.path("log"), { count: 100, size: 10 }));
  await Promise.all(writers.map(({ status }) => status));
  const { entries, faults } = await inspect(folder.path("log"));
  assert.deepEqual([entries.length, faults], [300, []]);
});

Deno.test("appending reads only the end: a log too long to read whole takes an entry", async () => {
  using folder = project({ log: "" });
  Deno.truncateSync(folder.path("log"), 2 ** 32);
  appendFileSync(folder.path("log"), `\n${FIXTURE}`);
  assert.equal((await append(folder.path("log"))).entry.seq, 9);
});

Deno.test("lines come back from the end whole, whatever their length", async () => {
  const lines = ["\n", `${"é".repeat(50_000)}\n`, "\n", `${"x".repeat(16_379)}\n`, "last"];
  using folder = project({ log: lines.join("") });
  using file = await Deno.open(folder.path("log"));
  assert.deepEqual(await Array.fromAsync(linesFromEnd(file)), lines.toReversed());
});
