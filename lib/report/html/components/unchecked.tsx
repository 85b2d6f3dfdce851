// FORWARD
export * from "./session.tsx";
