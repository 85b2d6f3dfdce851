/** For Defog's sql-eval questions, each of which names its own database. See docs/eval.md. */

export default {
  engine: "sqlite", // The dialect of the gold SQL.
  vars: { now: "2025-01-30 12:00:00" }, // The time that their gold_sql_pinned takes for the present.
};
