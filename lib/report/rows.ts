// FORWARD
export * from "./table.ts";
