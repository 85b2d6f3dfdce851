import assert from "node:assert/strict";
import { run } from "../../lib/workspace/run.ts";
import { copilotKeys } from "../../lib/project/copilot_settings.ts";
import { problemsOf, project } from "../support.ts";

Deno.test("the default model is a local Ollama, and a model may leave out its provider", () => {
  assert.equal(copilotKeys.copilot.parse(undefined).model.url, "http://localhost:11434/v1");
  assert.equal(
    copilotKeys.copilot.parse({ model: { name: "m" } }).model.provider,
    "openai-compatible",
  );
});

Deno.test("a key in the config is refused, and not repeated", async () => {
  for (
    const model of [{ key_env: "sk-secret" }, { api_key: "sk-secret" }, {
      url: "https://u:sk-secret@example.test",
    }, { url: "example.test?key=sk-secret" }]
  ) {
    using folder = project({ "tieout.config.ts": { copilot: { model } } });
    const problems = (await problemsOf(run({ project: folder.dir }))).join("\n");
    assert.match(problems, new RegExp(`invalid-config.*copilot.model.${Object.keys(model)[0]}`));
    assert.doesNotMatch(problems, /sk-secret/);
  }
});
