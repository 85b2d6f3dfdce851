import assert from "node:assert/strict";
import { run } from "../../../lib/workspace/run.ts";
import { problemsOf, project, tieout } from "../../support.ts";
import { trinoTest } from "./support.ts";

const CHECKED = {
  "models/m.sql": "select 1 as n",
  "checks/m.ts": { model: "m", tests: [{ name: "none", sql: "select n from m where n = 4242" }] },
};

trinoTest("a password comes from the environment, and is never printed", async (test) => {
  const { settings, folder, configure } = test;
  const env = (name) => Deno.env.get(`TIEOUT_TEST_TRINO_${name}`);
  const login = { url: env("SECURE_URL"), user: "owner", password_env: "TRINO_PASSWORD" };
  configure({ engine: { ...settings, ...login } });
  folder.write(CHECKED);
  const check = (TRINO_PASSWORD) =>
    tieout(["check", "--project", folder.dir], {
      env: { TRINO_PASSWORD, DENO_CERT: env("CERTIFICATE") },
    });
  const [right, wrong, none] = await Promise.all([
    check(env("PASSWORD")),
    check("not-the-secret"),
    check(""),
  ]);
  assert.deepEqual([right.code, wrong.code, none.code], [0, 2, 2], right.stderr);
  assert.match(wrong.stderr, /refused the login of "owner"/);
  assert.match(none.stderr, /TRINO_PASSWORD is not set/);
  assert.doesNotMatch(wrong.stdout + wrong.stderr, /not-the-secret|Basic /);
});

trinoTest("a server that goes away in the middle of a test is an error", async (test) => {
  const { settings, folder, configure } = test;
  let answer;
  let isGone = false;
  const relay = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    if (isGone) return answer();
    const { method, headers, url } = request;
    const body = method === "POST" ? await request.text() : undefined;
    isGone = body?.includes("4242") ?? false;
    const reply = await fetch(settings.url + new URL(url).pathname, { method, headers, body });
    return new Response(await reply.text() || null, { status: reply.status });
  });
  configure({ engine: { ...settings, url: `http://127.0.0.1:${relay.addr.port}` } });
  folder.write(CHECKED);
  const problem = async () => (await problemsOf(run({ project: folder.dir }))).join();
  try {
    for (
      const [body, status, cause] of [
        ["", 404, /Cannot reach Trino at .*: it answered HTTP 404/],
        ["{}", 200, /its answer is not Trino's/],
        ['{"id":"q","data":[[', 200, /its answer is not Trino's/],
      ]
    ) {
      [isGone, answer] = [false, () => new Response(body, { status })];
      assert.match(await problem(), cause);
    }
  } finally {
    await relay.shutdown();
  }
  assert.match(await problem(), /Cannot reach Trino at .*Connection refused/);
});

trinoTest("a catalog that cannot hold a snapshot is one problem", async (test) => {
  const { settings, folder, configure } = test;
  folder.write(CHECKED);
  for (const catalog of ["tpch", "absent"]) {
    configure({ engine: { ...settings, catalog } });
    const [problem, ...others] = await problemsOf(run({ project: folder.dir }));
    assert.match(problem, new RegExp(`Cannot use the snapshot in ${catalog}`));
    assert.deepEqual(others, []);
  }
});

Deno.test("trino: settings that would expose a password or share a user are refused", async () => {
  const base = { kind: "trino", url: "http://127.0.0.1:1", catalog: "memory", user: "u" };
  for (
    const [more, message] of [
      [{ password_env: "TRINO_PASSWORD" }, /must start with https/],
      [{ url: "https://u:hunter2@127.0.0.1:1" }, /no login or path/],
      [{ gateway: { user: "u" } }, /a user of its own/],
    ]
  ) {
    using folder = project({ ...CHECKED, "tieout.config.ts": { engine: { ...base, ...more } } });
    const problems = (await problemsOf(run({ project: folder.dir }))).join();
    assert.match(problems, message);
    assert.doesNotMatch(problems, /hunter2/);
  }
});
