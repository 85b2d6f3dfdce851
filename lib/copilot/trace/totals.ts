// FORWARD
export * from "./event.ts";
