// FORWARD
export * from "./evidence.tsx";
