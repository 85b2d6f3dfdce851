// FORWARD
export * from "./concurrently.ts";
