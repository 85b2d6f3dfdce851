// FORWARD
export * from "./files.ts";
