// FORWARD
export * from "./trace.ts";
