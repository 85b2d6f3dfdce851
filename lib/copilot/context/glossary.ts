// FORWARD
export * from "../prompt_text.ts";
