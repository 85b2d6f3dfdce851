/** Queries through the gateway, on a snapshot that is brought up to date first. */

import { buildSnapshot } from "../build/build.ts";
import type { Snapshot } from "../build/snapshot.ts";
import type { Diagnostic } from "../core/diagnostic.ts";
import type { Progress } from "../core/progress.ts";
import { type Answer, Gateway } from "../gateway/gateway.ts";
import type { Project, ProjectOptions } from "../project/project.ts";
import { soundProject } from "./sound_project.ts";

/** A gateway, or what stands in front of one. */
export type Reader = Pick<Gateway, "dialect" | "tables" | "describe" | "read">;

/** Throws a `ProjectError` if the project is wrong. */
export function query(
  sql: string,
  options: ProjectOptions & Progress,
): Promise<Answer & { problem?: Diagnostic }> {
  return withGateway(options, async (gateway) => gateway.withCause(await gateway.read(sql)));
}

type Use<T> = (gateway: Gateway, from: { project: Project; snapshot: Snapshot }) => T | Promise<T>;

/** Holds the snapshot while `use` reads it. Throws a `ProjectError` if the project is wrong. */
export async function withGateway<T>(options: ProjectOptions & Progress, use: Use<T>): Promise<T> {
  const project = await soundProject(options, { needsTables: true });
  return await withGatewayOf({ ...options, project }, use);
}

/** The same, for a project that is loaded. */
export async function withGatewayOf<T>(
  { project, signal, onEvent }: Progress & { project: Project },
  use: Use<T>,
): Promise<T> {
  await using snapshot = await buildSnapshot(project, { guarded: true, signal, onEvent });
  await using gateway = await Gateway.open(snapshot, {
    settings: project.settings.gateway,
    signal,
  });
  return await use(gateway, { project, snapshot });
}
