/** Two users and a schema of their own, in the server that tests/services/trino.sh starts. */

import { grants } from "../../../lib/workspace/grants.ts";
import { Client } from "../../../lib/engines/trino/client.ts";
import { accessRules } from "../../../lib/engines/trino/logins.ts";

const url = Deno.env.get("TIEOUT_TEST_TRINO_URL");
const RULES = Deno.env.get("TIEOUT_TEST_TRINO_RULES");
/** A little longer than the server keeps the rules that it has read. */
const REFRESH_MS = 60;

export const missing = url ? undefined : "needs the Trino of tests/services/trino.sh";

/** Until `grant` is called, the builder may do anything and the gateway may read any snapshot table. */
export async function fresh() {
  const schema = `t${crypto.randomUUID().slice(0, 8)}`;
  const [user, gateway] = [`${schema}_builder`, { user: `${schema}_gateway` }];
  const settings = { kind: "trino", url, catalog: "memory", schema, user, gateway };
  const rules = JSON.parse(accessRules(settings, [{ name: "any", allowed: true, hidden: [] }]));
  for (const rule of rules.tables) if (rule.table === "any") delete rule.table;
  await applyRules(merged(allPowers(user), rules));

  async function dispose() {
    await dropSnapshots(settings);
    await editRules((rules) => without(rules, [user, gateway.user]));
  }
  return { settings, dispose };
}

export async function dropSnapshots({ schema }) {
  const schemas = await administer(`show schemas like '${schema}%'`);
  for (const [name] of schemas) {
    const objects = await administer(
      `select table_name, table_type from information_schema.tables where table_schema = '${name}'`,
    );
    for (const [table, type] of objects) {
      await administer(`drop ${type === "VIEW" ? "view" : "table"} ${name}."${table}"`);
    }
    await administer(`drop schema ${name}`);
  }
}

/** Does what an administrator does with the output of `tieout grants`. */
export async function grant(folder) {
  await applyRules(JSON.parse(await grants({ project: folder.dir })));
}

/** The rows of a statement, run by a user who may do anything. */
export async function administer(sql) {
  return (await new Client({ url, catalog: "memory" }, { user: "owner" }).query(sql)).rows;
}

export function allPowers(user) {
  const privileges = ["SELECT", "GRANT_SELECT", "INSERT", "UPDATE", "DELETE", "OWNERSHIP"];
  return {
    catalogs: [{ user, allow: "all" }],
    schemas: [{ user, owner: true }],
    tables: [{ user, privileges }],
    queries: [{ user, allow: ["execute", "view", "kill"] }],
  };
}

/** Replaces the rules of the users that these name. */
export async function applyRules(own) {
  const users = ["owner", ...own.catalogs.map(({ user }) => user)];
  await editRules((rules) => merged(allPowers("owner"), own, without(rules, users)));
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
}

/** Test files run side by side, and the server has one file of rules. */
async function editRules(edit) {
  using lock = await Deno.open(`${RULES}.lock`, { create: true, write: true });
  await lock.lock(true);
  const rules = edit(JSON.parse(Deno.readTextFileSync(RULES)));
  Deno.writeTextFileSync(`${RULES}.next`, JSON.stringify(rules));
  Deno.renameSync(`${RULES}.next`, RULES);
}

function merged(...sets) {
  return bySection((section) => sets.flatMap((rules) => rules[section]));
}

function without(rules, users) {
  return bySection((section) => rules[section]?.filter(({ user }) => !users.includes(user)) ?? []);
}

function bySection(rulesIn) {
  const sections = ["catalogs", "schemas", "tables", "queries"];
  return Object.fromEntries(sections.map((section) => [section, rulesIn(section)]));
}
