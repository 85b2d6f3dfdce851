import { project, testNeeding } from "../../support.ts";
import { administer, fresh, missing } from "./fixture.ts";

/** A test on the real Trino. `fn` gets fresh settings, and a project whose config has them. */
export function trinoTest(name, fn) {
  testNeeding(missing, `trino: ${name}`, async () => {
    const { settings, dispose } = await fresh();
    using folder = project();
    const configure = (more) => folder.write({ "tieout.config.ts": { engine: settings, ...more } });
    configure();
    try {
      await fn({ settings, folder, configure });
    } finally {
      await dispose();
    }
  });
}

/** Every schema whose name starts with the configured one, with the names in it. */
export async function contentsOf({ schema }) {
  const contents = {};
  for (const [name] of await administer(`show schemas like '${schema}%'`)) {
    contents[name] = (await administer(`show tables from ${name}`)).flat();
  }
  return contents;
}

export async function publishedOf({ schema }) {
  return (await administer(`select snapshot from ${schema}.tieout_published`))[0][0];
}
