// FORWARD
export * from "./cleanup.ts";
