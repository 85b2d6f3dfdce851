// FORWARD
export * from "./load.ts";
