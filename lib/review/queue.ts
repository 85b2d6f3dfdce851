// FORWARD
export * from "./review.ts";
