// FORWARD
export * from "./run_steps.ts";
