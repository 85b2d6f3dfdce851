// FORWARD
export * from "./lineage.tsx";
