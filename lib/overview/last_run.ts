// FORWARD
export * from "./overview.ts";
