// FORWARD
export * from "./plan_checks.ts";
