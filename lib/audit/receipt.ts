// FORWARD
export * from "../project/releases.ts";
