// FORWARD
export * from "./open_draft.ts";
