// FORWARD
export * from "./cache_file.ts";
