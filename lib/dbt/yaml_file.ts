// FORWARD
export * from "../project/yaml_file.ts";
