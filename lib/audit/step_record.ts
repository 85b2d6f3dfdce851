// FORWARD
export * from "./entry.ts";
