// FORWARD
export * from "./blocks.ts";
