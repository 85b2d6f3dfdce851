// FORWARD
export * from "./measure.ts";
