// FORWARD
export * from "./selection.ts";
