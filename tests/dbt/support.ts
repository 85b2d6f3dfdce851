import { run } from "../../lib/workspace/run.ts";
import { problemsOf, project } from "../support.ts";

/** A plant nursery. Pot 3 has no size, pot 4 is in no bed, and three pots are "huge". */
export function nursery(files = {}, settings = "") {
  return project({
    "dbt_project.yml": `name: nursery\n${settings}`,
    "seeds/raw_beds.csv": "id,name\n1,north\n2,south\n",
    "seeds/raw_pots.csv":
      "id,bed_id,size,price\n1,1,small,4\n2,1,huge,9\n3,2,,5\n4,7,huge,9\n5,2,huge,12\n",
    "models/pots.sql": "select * from {{ ref('raw_pots') }}",
    ...files,
  });
}

/** The status and the failures, by test. As in dbt, a repeated or unaccepted value counts once. */
export async function verdicts({ dir }, options = {}) {
  const { checks } = await run({ project: dir, ...options });
  return Object.fromEntries(
    checks.map(({ id, status, failures }) => [id, `${status} ${failures}`]),
  );
}

export async function rowCounts({ dir }, options = {}) {
  const { tables } = await run({ project: dir, ...options });
  return Object.fromEntries(tables.map(({ name, rows }) => [name, rows]));
}

/** Each problem, less its hint. */
export async function refusals({ dir }) {
  const problems = await problemsOf(run({ project: dir }));
  return problems.map((problem) => problem.replace(/ \([A-Z].*$/s, "")).sort();
}
