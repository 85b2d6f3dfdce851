// FORWARD
export * from "./run_sessions.ts";
