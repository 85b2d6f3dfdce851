/** What `tieout query` does: one read through the gateway. */

import type { Progress } from "../core/progress.ts";
import type { Answer } from "../gateway/answer.ts";
import type { Gateway } from "../gateway/gateway.ts";
import { openWorkspace, type WorkspaceOptions } from "./workspace.ts";

/** A gateway, or a wrapper around one. */
export type Reader = Pick<Gateway, "dialect" | "tables" | "describe" | "read">;

/** Throws a `ProjectError` if the project is wrong. */
export async function query(
  sql: string,
  options: WorkspaceOptions & Progress,
): Promise<Answer> {
  const workspace = await openWorkspace(options);
  const read = async (gateway: Gateway) => gateway.withCause(await gateway.read(sql));
  return await workspace.withGateway(read, options);
}
