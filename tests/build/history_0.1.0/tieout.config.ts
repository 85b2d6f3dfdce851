export default { engine: "sqlite", sessions: { auto_approve: ["query", "recommend"] } };
