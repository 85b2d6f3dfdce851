// FORWARD
export * from "./record_decision.ts";
