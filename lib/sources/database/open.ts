// FORWARD
export * from "./database.ts";
