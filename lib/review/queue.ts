/** What awaits a reviewer across the project, for a caller within `withGateway`. */

import { collecting, type Diagnostic } from "../core/diagnostic.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Project } from "../project/project.ts";
import { isUnplanned } from "../project/session_files.ts";
import { loadEach } from "../workspace/each_session.ts";
import { mayNeedReview, type ReviewItem, reviewItems } from "./review.ts";
import { reviewableFolders } from "./reviewable.ts";

interface ReviewQueue {
  /** Those with a step that needs a decision, and those that cannot be read. */
  sessions: { name: string; steps: ReviewItem[]; problems: Diagnostic[] }[];
}

export async function reviewQueue(gateway: Gateway, project: Project): Promise<ReviewQueue> {
  const sessions: ReviewQueue["sessions"] = [];
  const planned = [...reviewableFolders(project.folders)].filter(([, path]) => !isUnplanned(path));
  for (const { name, session, quoted, problems } of await loadEach(project, planned)) {
    const review = () =>
      session && reviewItems(mayNeedReview(session), { project, session, quoted, gateway });
    const steps = (await collecting(problems, review) ?? []).filter(({ pending }) => pending);
    if (steps.length > 0 || problems.length > 0) sessions.push({ name, steps, problems });
  }
  return { sessions };
}
