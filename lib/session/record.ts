// FORWARD
export * from "./approvals.ts";
