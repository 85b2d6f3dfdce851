// FORWARD
export * from "./contents.ts";
