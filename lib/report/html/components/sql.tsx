// FORWARD
export * from "./elements.tsx";
