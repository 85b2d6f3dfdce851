// FORWARD
export * from "./chart_spec.ts";
