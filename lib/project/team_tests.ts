// FORWARD
export * from "./config.ts";
