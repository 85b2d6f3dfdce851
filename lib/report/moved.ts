// FORWARD
export * from "./what_moved.ts";
