// FORWARD
export * from "./formats.ts";
