// FORWARD
export * from "./channel.ts";
