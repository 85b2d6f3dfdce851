/** Compares a table with the digest that a version 1 receipt has of it. */

import type { Gateway } from "../gateway/gateway.ts";
import { withUpstream } from "../project/graph.ts";
import type { Project } from "../project/project.ts";

/**
 * Such a digest leaves out only the columns that have a hidden one's name, so it may cover some that
 * are hidden because of where they came from.
 */
export function hasVersion1Digest(
  table: string,
  { digest, gateway, project }: { digest: string; gateway: Gateway; project: Project },
): Promise<boolean> {
  const upstream = withUpstream(project.tables, [table]);
  const hidden = project.hidden.filter((one) => upstream.has(one.table)).map((one) => one.column);
  return gateway.hasDigest(table, { digest, hidden });
}
