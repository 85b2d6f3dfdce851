// FORWARD
export * from "./chart_settings.ts";
