// FORWARD
export * from "../release/compare_replay.ts";
