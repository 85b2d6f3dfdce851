// FORWARD
export * from "./sql_errors.ts";
