// FORWARD
export * from "./dialect.ts";
