// FORWARD
export * from "./release_checks.ts";
