// FORWARD
export * from "./data_tests.tsx";
