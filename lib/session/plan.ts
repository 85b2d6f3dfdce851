// FORWARD
export * from "./plan_json.ts";
