/** The text of each file of a new project. */

import { DEFAULT_OUT } from "../project/folders.ts";
import type { SourceSettings } from "../sources/source.ts";
import { writeLiteral } from "../sql/spelling.ts";
import type { PersonalColumn } from "./personal.ts";
import type { Test } from "./propose.ts";
import { moduleText, Remarked } from "./typescript.ts";

/** Text by path in the project. */
export type Files = Record<string, string>;

export const FIRST_SESSION = "first-look";

/** Engines limit the branches of a union. */
const MOST_COUNTED = 100;

export const SAMPLE: Files = {
  "data/sample_orders.csv": [
    "order_id,ordered_on,item,amount,email",
    "1,2026-01-05,made-up sample kettle,24.50,first@example.com",
    "2,2026-01-06,made-up sample teapot,18.00,second@example.com",
    "3,2026-01-06,made-up sample cup,4.25,first@example.com",
    "",
  ].join("\n"),
};

export function configText({ engine, sources, allow, personal }: {
  engine: string;
  sources: [string, Pick<SourceSettings, "path" | "table">][];
  allow: string[];
  personal: PersonalColumn[];
}): string {
  const hide = personal.map(({ table, column, reason }) =>
    new Remarked(`${table}.${column}`, reason)
  );
  return moduleText({
    engine,
    ...sources.length > 0 && { sources: Object.fromEntries(sources) },
    gateway: { allow, hide },
  }, {
    type: "Config",
    comment: [
      "Queries may read only the tables in `allow`, and no column in `hide`.",
      "What is hidden is a guess: look through the other columns too.",
    ],
  });
}

export function checksText(model: string, columns: [string, Test[]][]): string {
  return moduleText({
    model,
    ...columns.length > 0 && { columns: Object.fromEntries(columns) },
    tests: [{ row_count: { min: 1 } }],
  }, {
    type: "Checks",
    comment: [
      "Proposed from the rows as they were. Keep the tests that are rules.",
      'A relationship is a guess, and only warns until you remove its "severity".',
    ],
  });
}

export function ignoreText(namesThisMachine: boolean): string {
  const own = "# It names a folder of this machine. On another, `tieout init` writes it anew.\n" +
    "/deno.json\n";
  return `${DEFAULT_OUT}/\nnode_modules/\n${namesThisMachine ? own : ""}`;
}

/** A query, a draft that cites it, and a policy that covers this session alone. */
export function sessionFiles(tables: string[]): Files {
  const counts = tables.slice(0, MOST_COUNTED).map((name) =>
    `select ${literalText(name)} as table_name, count(*) as row_count from {{ ref(${
      jinjaText(name)
    }) }}`
  );
  const cited = { format: "1,234", step: "row_counts" };
  const claims = [{ id: "rows", kind: "value", ...cited, expr: "row_count", agg: "sum" }];
  return {
    "models/steps/row_counts.sql": `${counts.join("\nunion all\n")}\n`,
    [`sessions/${FIRST_SESSION}/draft.md`]:
      "# A first look\n\nThe tables that were counted hold {{rows}} rows in all.\n",
    "checks/sessions/first_look.ts": moduleText(
      { session: FIRST_SESSION, auto_approve: ["saved_query", "recommend"], claims },
      {
        type: "Checks",
        comment: [
          "No person has reviewed this session: the policy in `auto_approve` lets it run.",
          `To decide yourself, remove that line and run \`tieout review ${FIRST_SESSION}\`.`,
        ],
      },
    ),
  };
}

/** A SQL string in a file that Jinja reads first. */
function literalText(text: string): string {
  const literal = writeLiteral(text);
  return /\{[{%#]/.test(literal) ? `{{ ${jinjaText(literal)} }}` : literal;
}

function jinjaText(text: string): string {
  return JSON.stringify(text);
}
