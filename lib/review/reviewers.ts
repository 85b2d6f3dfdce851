// FORWARD
export * from "./reviewable.ts";
