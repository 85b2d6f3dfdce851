// FORWARD
export * from "./components/lineage.tsx";
