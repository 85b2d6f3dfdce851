import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { project } from "../../support.ts";
import { forEachEngine, forget, withSnapshot } from "../engines.ts";

forEachEngine("a saved digest serves only the table that it was taken from", async ({ config }) => {
  using folder = project({
    "tieout.config.ts": config,
    "data/raw.csv": "id,email\n1,a@example.com\n",
    "models/sales.sql": "select id, lower(email) as contact from raw",
  });
  /** What the cache answers in a new run, if taking the digest would now give `fresh`. */
  const digestGiven = (fresh) =>
    withSnapshot(
      folder,
      ({ digests, tables }) => digests.get(tables.get("sales"), () => Promise.resolve(fresh)),
    );
  assert.equal(await digestGiven("first"), "first");
  assert.equal(await digestGiven("unchanged"), "first");

  folder.write({ "data/raw.csv": "id,email\n2,b@example.com\n" });
  assert.equal(await digestGiven("new rows"), "new rows");

  // The table is built again under the same key, and only the cache is left from before.
  cpSync(folder.path(".tieout/digests.cache"), folder.path("saved"));
  await forget(folder);
  cpSync(folder.path("saved"), folder.path(".tieout/digests.cache"));
  assert.equal(await digestGiven("rebuilt"), "rebuilt");

  if (typeof config.engine !== "string") {
    // As when a run on another machine rebuilds it: this folder then finds it up to date.
    cpSync(folder.path(".tieout/digests.cache"), folder.path("saved"));
    await forget(folder);
    await withSnapshot(folder, () => {});
    cpSync(folder.path("saved"), folder.path(".tieout/digests.cache"));
    assert.equal(await digestGiven("rebuilt elsewhere"), "rebuilt elsewhere");
  }

  const gateway = { allow: ["sales"], hide: ["raw.email"] };
  folder.write({
    "tieout.config.ts": { ...config, gateway: { ...gateway, reveal: ["sales.contact"] } },
  });
  assert.equal(await digestGiven("with contact"), "with contact");
  folder.write({ "tieout.config.ts": { ...config, gateway } });
  await withSnapshot(folder, () => {});
  assert.doesNotMatch(folder.read(".tieout/digests.cache"), /with contact/);
});
