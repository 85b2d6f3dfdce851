import { fileURLToPath } from "node:url";

/**
 * Deno's flags for a child process that imports tieout's libraries. Under `node_modules`, Deno finds
 * no config by itself. `bin/tieout` names the lock file, to keep Deno from writing there.
 */
export function configFlags(): string[] {
  const config = fileURLToPath(new URL("../../../deno.json", import.meta.url));
  const lock = Deno.env.get("TIEOUT_LOCK");
  return [`--config=${config}`, ...lock ? [`--lock=${lock}`] : []];
}

const PERMISSIONS = ["read", "write", "env", "run", "net", "ffi", "sys"] as const;

/** Deno's flags for a child process that may do what this one may do without restriction. */
export function permissionFlags(): string[] {
  const granted = PERMISSIONS.filter((name) =>
    Deno.permissions.querySync({ name }).state === "granted"
  );
  return granted.length === PERMISSIONS.length
    ? ["--allow-all"]
    : granted.map((name) => `--allow-${name}`);
}
