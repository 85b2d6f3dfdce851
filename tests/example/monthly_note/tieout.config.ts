export default {
  engine: "sqlite",
  vars: { month: "2012-10" },
  sessions: { auto_approve: ["saved_query", "recommend"] },
};
