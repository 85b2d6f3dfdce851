/** A database and two logins for each test, on the server of `tests/services/postgres.sh`. */

import { Client } from "pg";

const host = "127.0.0.1";
const port = Number(Deno.env.get("TIEOUT_TEST_POSTGRES_PORT"));
const password_env = "TIEOUT_TEST_POSTGRES_PASSWORD";
const password = Deno.env.get(password_env);

export const missing = port && password
  ? undefined
  : "needs the variables that `tests/services/postgres.sh start DIR` prints";

/** Also gives `admin(sql)`, which runs statements there as a superuser, and returns the last rows. */
export async function fresh() {
  const database = `test_${crypto.randomUUID().slice(0, 8)}`;
  const [owner, reader] = [`${database}_owner`, `${database}_reader`];
  await runIn("postgres", [
    `create role ${owner} login password '${password}'`,
    `create role ${reader} login password '${password}'`,
    `create database ${database}`,
    `grant create on database ${database} to ${owner}`,
  ]);
  const gateway = { user: reader, password_env };
  return {
    settings: { kind: "postgres", host, port, database, user: owner, password_env, gateway },
    admin: (...statements) => runIn(database, statements),
    async dispose() {
      const roles = await runIn("postgres", [
        `drop database ${database} with (force)`,
        `select rolname from pg_roles where starts_with(rolname, '${database}')`,
      ]);
      await runIn("postgres", [`drop role ${roles}`]);
    },
  };
}

export function dropSnapshots({ database, schema }) {
  return runIn(database, [`drop schema ${schema} cascade`]);
}

async function runIn(database, statements) {
  const client = new Client({ host, port, database, user: "postgres", password, ssl: false });
  await client.connect();
  try {
    let result;
    for (const text of statements) result = await client.query({ text, rowMode: "array" });
    return [result].flat().at(-1).rows;
  } finally {
    await client.end();
  }
}
