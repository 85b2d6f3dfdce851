// FORWARD
export * from "./progress.ts";
