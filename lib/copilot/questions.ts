// FORWARD
export * from "./status.ts";
