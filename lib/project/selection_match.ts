// FORWARD
export * from "./selector.ts";
