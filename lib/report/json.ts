// FORWARD
export * from "./text.ts";
