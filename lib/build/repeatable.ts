// FORWARD
export * from "./keys.ts";
