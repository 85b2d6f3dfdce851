// FORWARD
export * from "./log.ts";
