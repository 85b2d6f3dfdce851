/** What a later version wrote is refused and kept, and what it may change fails no release. */

import { deepStrictEqual as same, match, rejects } from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readdirSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { cite } from "../../lib/drafts/cite.ts";
import { knownProblems } from "../../lib/workspace/problems.ts";
import { contentsOf } from "../../lib/release/contents.ts";
import { Workspace } from "../../lib/workspace/workspace.ts";
import { verify } from "../../lib/release/verify.ts";
import { recordSession, replayDifferences } from "../../lib/release/compare_replay.ts";
import { resume } from "../../lib/copilot/ask.ts";
import { evaluate } from "../../lib/copilot/eval/evaluate.ts";
import { run } from "../../lib/workspace/run.ts";
import { scriptedServer } from "../copilot/scripted_server.ts";
import { problemsOf } from "../support.ts";
import { filesUnder, RELEASES, restore } from "./support.ts";

const LATEST = RELEASES.at(-1);

function isNewerFormat(error) {
  const [{ code, message, hint }] = knownProblems(error);
  match(`${code}: ${message}. ${hint}`, /^newer-format: .+ has version 99, .* Upgrade tieout\.$/);
  return true;
}

const resuming = (session) => (shop) => resume(session, shop.options);
const citing = (session) => (shop) => cite(session, { ...shop.options, write: true });

function resumingEval(shop) {
  const [folder] = readdirSync(shop.path(".tieout/evals"));
  const options = { ...shop.options, resume: shop.path(".tieout/evals", folder) };
  return evaluate(shop.path("questions.yml"), options);
}

/** By the end of a file's path: what would read it, and then write it or beside it. */
const WRITERS = {
  "stale/plan.json": citing("stale"),
  "stale/claims.json": citing("stale"),
  "monthly/draft.json": citing("monthly"),
  "audit/stale.jsonl": citing("stale"),
  "audit/monthly.jsonl": (shop) => verify("monthly", shop.options),
  "scripted-answer/trace.jsonl": resuming("scripted-answer"),
  "scripted-answer/ask.json": resuming("scripted-answer"),
  "pages.json": resuming("scripted-pages"),
  "unsaved-answer.json": resuming("scripted-unsaved"),
  "scorecard.json": resumingEval,
  "questions.yml": resumingEval,
};

for (const [name, use] of Object.entries(WRITERS)) {
  Deno.test(`a later version of ${name} is refused, and left as it is`, async () => {
    await using server = scriptedServer();
    using shop = await restore(LATEST, "shop", { copilot: { model: server.model } });
    const file = filesUnder(shop.dir).find((file) => file.endsWith(name));
    const text = shop.read(file);
    const later = /version"?: ?\d/.test(text)
      ? text.replaceAll(/(version"?: ?)\d+/g, "$199")
      : `{ "version": 99, "content": ${text} }`;
    shop.write({ [file]: later });
    await rejects(use(shop), isNewerFormat);
    same(shop.read(file), later);
  });
}

Deno.test("a later receipt asks for an upgrade, whatever else has changed in it", async () => {
  using shop = await restore(LATEST, "shop");
  shop.write({ "sessions/note/releases/first/receipt.json": { version: 99 } });
  const [{ message, hint }] = (await verify("note", shop.options)).differences;
  match(`${message}. ${hint}`, /receipt.json has version 99, .* Upgrade tieout\.$/);
});

Deno.test("a later version's incremental table keeps its rows, even from a full refresh", async () => {
  using folder = await restore(LATEST, "engines");
  const sql = (text) => {
    using database = new DatabaseSync(folder.path(".tieout/snapshot.sqlite"));
    return database.prepare(text).get();
  };
  sql("update _tieout_tables set entry = json_replace(entry, '$.history.version', 99)");
  await rejects(run({ ...folder.options, fullRefresh: true }), isNewerFormat);
  same(sql("select count(*) as n from kept").n, 3);
});

Deno.test("a snapshot of a later DuckDB is not taken for a damaged one", async () => {
  using folder = await restore(LATEST, "engines", { engine: "duckdb" });
  const path = folder.path(".tieout/snapshot.duckdb");
  const bytes = Buffer.from(Deno.readFileSync(path));
  // The header is a checksum, "DUCK" and the version. The checksum is an XOR of a hash of each word.
  const hashOf = (word) => BigInt.asUintN(64, word * 0xbf58476d1ce4e5b9n);
  const [sum, word] = [bytes.readBigUInt64LE(0), bytes.readBigUInt64LE(8)];
  bytes.writeUInt32LE(9999, 12);
  bytes.writeBigUInt64LE(sum ^ hashOf(word) ^ hashOf(bytes.readBigUInt64LE(8)), 0);
  Deno.writeFileSync(path, bytes);
  match((await problemsOf(run(folder.options)))[0], /^unusable-snapshot: .*version number 9999/);
  same(Buffer.from(Deno.readFileSync(path)), bytes);
});

Deno.test("a check may gain a column or other words, but no other finding", async () => {
  using shop = await restore(LATEST, "shop");
  const replay = await (await Workspace.load(shop.options)).replay("trial");
  const recorded = recordSession(replay.result, contentsOf(replay).rows);
  const receipt = { ...structuredClone(recorded), vars: {} };
  const codesAfter = (change) => {
    const result = structuredClone(replay.result);
    const stepOf = (kind) => result.steps.findLast((step) => step.kind === kind && step.rows);
    const write = (step, name, value) => {
      const claim = result.claims.find(({ cells }) => cells[0].columns[0] === name);
      if (claim) [result.text, claim.text] = [`${result.text} ${value}`, value];
      if (!(name in step.rows[0])) step.columns.push({ name, type: "text" });
      step.rows[0][name] = value;
    };
    change({ result, write, check: stepOf("check"), query: stepOf("query") });
    return replayDifferences(receipt, { result, vars: {} }).map(({ code }) => code);
  };
  same(codesAfter(({ write, check }) => write(check, "power", "high")), []);
  same(codesAfter(({ write, check }) => write(check, "reason", "It won.")), []);
  same(codesAfter(({ check }) => check.approval.team = "growth"), []);

  const both = ["changed-result", "changed-text"];
  same(codesAfter(({ write, check }) => write(check, "verdict", "stop")), both);
  same(
    codesAfter(({ write, check }) => ["reason", "verdict"].map((name) => write(check, name, "x"))),
    both,
  );
  same(codesAfter(({ write, query }) => write(query, "power", "high")), ["changed-result"]);
  same(codesAfter(({ check }) => check.columns.pop()), ["changed-result"]);
  same(codesAfter(({ result }) => result.text += "!"), ["changed-text"]);
});
