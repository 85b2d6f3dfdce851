/**
 * Twin projects whose models derive columns from a hidden one. Whatever the gateway leaves open must
 * be the same in both. Models may group by a hidden column, so the twins' values repeat alike.
 */

import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import * as fc from "fast-check";
import { forEachEngine, withGateway } from "../engines/engines.ts";
import { project } from "../support.ts";
import { assertNone, assertShare, runs } from "./support.ts";

const TWINS = [
  ["a@one.test", "bb@one.test", "bb@one.test", "ccc@one.test"],
  ["zzzzzzzzz@two.example", "yyyyy@two", "yyyyy@two", "x"],
];
const NAMES = ["a", "b", "c"];
const ANY = "sqlite duckdb postgres trino";
const LITE = "sqlite duckdb";

/**
 * Each makes the text columns a, b and c from those of the table `t`. `$x`, `$y` and `$z` are its
 * columns in any order, and the list says which of them each new column is truly made from.
 */
const STEPS = [
  [ANY, "x y z", "select $x as a, $y b, t.$z as c from t"],
  [ANY, "xy y -", "select upper($x) || $y as a, substr($y, 2) as b, 'k' as c from t"],
  [ANY, "x y z", "select * from (select $x as a, $y as b, $z as c from t) as q"],
  [ANY, "x y z", "with k (a, b, c) as (select $x, $y, $z from t) select k.* from k"],
  [
    ANY,
    "x y z",
    "with k as (select $x p, $y q, $z r from t), l as (select * from k) select p a, q b, r c from l",
  ],
  [ANY, "xy yx z", "select $x as a, $y as b, $z as c from t union all select $y, $x, $z from t"],
  [ANY, "xa yb zc", "select $x as a, $y as b, $z as c from t union select * from t"],
  [
    ANY,
    "x yz -",
    "select $x as a, case when length($z) > 9 then $y else 'n' end as b, 'k' as c from t",
  ],
  [
    ANY,
    "x y -",
    "select $x as a, min($y) as b, cast(count(distinct $z) as varchar) as c from t group by $x",
  ],
  [ANY, "x y z", "select $x a, $y b, cast(rank() over (order by $z) as varchar) c from t"],
  [
    ANY,
    "x y -",
    "select $x a, max($y) over (partition by $z) b, cast(count(*) over (partition by $z) as varchar) c from t",
  ],
  [ANY, "x y z", "select $x a, $y b, (select max(u.$z) from t as u where u.$x = t.$x) c from t"],
  [ANY, "x y z", "select $x a, l.$y b, r.$z c from t as l join t as r using ($x)"],
  [ANY, "x y z", "select r.$x a, l.$y b, r.$z c from t as l left join t as r on l.$x = r.$x"],
  [
    ANY,
    "x y z",
    "select $x a, $y b, $z c from (select $x, $y from t) as l natural join (select $x, $z from t) as r",
  ],
  [
    ANY,
    "x y z",
    "select $x a, $y b, case when exists (select 1 where length($z) > 9) then 'y' else 'n' end c from t",
  ],
  [ANY, "x y z", "select $x a, $y b, {{ shout('$z') }} c from t"],
  [
    LITE,
    "xyz yz z",
    `with recursive r (a, b, c, n) as (select $x, $y, $z, 0 from t
    union all select b, c, c, n + 1 from r where n < 2) select a, b, c from r`,
  ],
  ["sqlite", "xy z -", "select json_object('k', $x, 'l', $y) as a, [$z] as b, 'k' as c from t"],
  [
    LITE,
    "x y z",
    "select j.value || '' as a, $y as b, $z as c from t, json_each(json_array($x)) as j",
  ],
  [
    "duckdb postgres trino",
    "x y z",
    "select p as a, q as b, r as c from (select $x, $y, $z from t) as u (p, q, r)",
  ],
  [
    "duckdb postgres trino",
    "x y z",
    "select v as a, $y as b, $z as c from t cross join lateral (select $x as v) as u",
  ],
  [
    "duckdb postgres trino",
    "x y z",
    "select v as a, $y as b, $z as c from t cross join unnest(array[$x]) as u (v)",
  ],
  [
    "duckdb postgres",
    "xyz y z",
    "select cast(to_json(t) as varchar) as a, $y as b, $z as c from t",
  ],
  ["postgres", "xyz y z", "select t.to_jsonb::text as a, $y as b, (t).$z as c from t"],
  [
    "trino",
    "xy y z",
    "select json_format(cast(row($x, $y) as json)) as a, $y as b, $z as c from t",
  ],
  [
    "duckdb",
    "x x y",
    "select $x as p, upper(p) as q, $y as r from t",
    "select p a, q b, r c from t",
  ],
  [
    "duckdb",
    "x y z",
    "select * exclude ($x) rename ($y as q), $x as p from t",
    "select p a, q b, $z c from t",
  ],
  [
    "duckdb",
    "xz y z",
    "select * replace ($x || $z as $x) from t",
    "select $x a, $y b, $z c from t",
  ],
  [
    "duckdb",
    "xy xy z",
    "select {'p': $x, 'q': $y} as s, $z as r from t",
    "select s.p a, s['q'] b, r c from t",
  ],
  [
    "duckdb",
    "x y z",
    "select columns('^$x$'), columns(* exclude ($x)) from t",
    "select $x a, $y b, $z c from t",
  ],
  [
    "duckdb",
    "a b c",
    "select a: #1, b: lower(#2), c: list_transform([#3], lambda v: v || '!')[1] from t",
  ],
  [
    "duckdb",
    "xa yb zc",
    "select $z c, $y b, $x a from t union all by name from t",
    "select a, b, c from t",
  ],
  ["duckdb", "xy - z", "unpivot t on $x, $y into name k value v", "select v a, 'k' b, $z c from t"],
  [
    "duckdb",
    "x y -",
    "pivot (select $x, $y, 'k' k from t) on k in ('k') using min($y) group by $x",
    "select $x a, k b, 'k' c from t",
  ],
];

/** Only a first step may use a key: the twins' derived values need not repeat alike. */
const USES_KEY = /group by|partition by|join t |natural|where u\.|union select/;

/** `holds` says which of the columns a, b and c hold anything of the hidden one. */
function applied({ sql, holds }, [[, made, ...templates], order, isCte]) {
  const [x, y, z] = order;
  const named = { x, y, z, a: "a", b: "b", c: "c" };
  for (const template of templates) {
    const filled = template.replaceAll(/\$([xyz])/g, (_, letter) => named[letter]);
    const table = `t${sql.length}`;
    const select = filled.replaceAll(/\bt\b/g, table);
    sql = isCte || /^(un)?pivot/.test(select)
      ? `with ${table} as (${sql}) select * from (${select}) as q`
      : select.replaceAll(
        new RegExp(`(from|join) ${table}( as \\w+)?`, "g"),
        (_, word, alias) => `${word} (${sql})${alias ?? ` as ${table}`}`,
      );
  }
  const isHeld = (letter) => holds[NAMES.indexOf(named[letter])] ?? false;
  return { sql, holds: made.split(" ").map((letters) => [...letters].some(isHeld)) };
}

/** Pairs of models, the second built from the first. */
async function modelsOf(engine, count) {
  const stepOf = (steps) =>
    fc.tuple(fc.constantFrom(...steps), fc.shuffledSubarray(NAMES, { minLength: 3 }), fc.boolean());
  const own = STEPS.filter(([engines]) => engines.includes(engine));
  const later = stepOf(own.filter(([, , sql]) => !USES_KEY.test(sql)));
  const pairs = await fc.sample(
    fc.tuple(stepOf(own), fc.array(later, { minLength: 1, maxLength: 2 })),
    runs(count),
  );
  return new Map(pairs.flatMap(([first, others], i) => {
    const sql = "select zone as a, email as b, name as c from riders";
    const upper = applied({ sql, holds: [false, true, false] }, first);
    const lower = others.reduce(applied, { ...upper, sql: `select a, b, c from upper${i}` });
    return [[`upper${i}`, upper], [`lower${i}`, lower]];
  }));
}

/** By model: its open columns, and their rows. */
function openPartsOfTwins(models, { config, hide }) {
  return Array.fromAsync(TWINS, async (emails) => {
    const rows = emails.map((email, i) => `${i < 3 ? "North" : "South"},${email},n${i}\n`);
    using folder = project({
      "tieout.config.ts": {
        ...config,
        gateway: { allow: ["riders", ...models.keys()], hide, max_seconds: 300 },
      },
      "data/riders.csv": `zone,email,name\n${rows.join("")}`,
      "macros/shout.sql": "{% macro shout(column) %}upper({{ column }}){% endmacro %}",
      "models/mailing.sql": "select lower(email) as address from riders",
      ...Object.fromEntries([...models].map(([name, { sql }]) => [`models/${name}.sql`, sql])),
    });
    return await withGateway(folder, async (gateway) => {
      const parts = new Map();
      for (const { name, columns } of gateway.tables) {
        const open = columns.map((column) => column.name);
        const { reason, rows } = open.length === 0
          ? { reason: "", rows: [] }
          : await gateway.read(`select ${open} from ${name}`);
        assert.equal(reason, "");
        parts.set(name, { open, rows: rows.map((row) => JSON.stringify(row)).sort() });
      }
      return parts;
    });
  });
}

const differing = ([first, second]) =>
  [...first.keys()].filter((name) => !isDeepStrictEqual(first.get(name), second.get(name)));

forEachEngine(
  "no open column of a model depends on a hidden value @slow",
  async ({ engine, config }) => {
    const models = await modelsOf(engine, engine === "trino" ? 3 : 25);
    // The source's column is hidden only because the listed one is made from it.
    const twins = await openPartsOfTwins(models, { config, hide: ["mailing.address"] });
    assertNone(differing(twins).map((name) => ({ name, sql: models.get(name)?.sql })));

    const columns = [...models].flatMap(([name, { sql, holds }]) =>
      NAMES.map((column, i) => (
        { sql, column, holds: holds[i], isOpen: twins[0].get(name).open.includes(column) }
      ))
    );
    assertNone(columns.filter(({ holds, isOpen }) => holds && isOpen));
    assert.ok(columns.some(({ holds }) => holds));
    const clean = columns.filter(({ holds }) => !holds);
    const count = clean.filter(({ isOpen }) => isOpen).length;
    assertShare("columns with nothing hidden were open", { count, of: clean.length, atLeast: 0.9 });
  },
);

Deno.test("such models do tell the twins apart once nothing is hidden @slow", async () => {
  const models = await modelsOf("sqlite", 10);
  const count = differing(await openPartsOfTwins(models, { hide: [] })).length;
  assertShare("models differed", { count, of: models.size, atLeast: 0.5 });
});
