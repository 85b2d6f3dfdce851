// FORWARD
export * from "./labels.ts";
