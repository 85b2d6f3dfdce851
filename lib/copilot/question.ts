// FORWARD
export * from "./ask_state.ts";
