/** Hands errands to their actions. Only a fresh process loads this. */

import { type Outcome, replyTo } from "../../worker/protocol.ts";
import { sourcePaths } from "../../project/inputs.ts";
import type { ProjectOptions } from "../../project/project.ts";
import type { Acting, Errand, Reading } from "./table.ts";

/** That the gateway is open, and over which files. Then each errand's outcome, as it ends. */
export type ReaderEvent = { sources: string[] } | { id: number; outcome: Outcome };

async function perform({ module, action, args }: Errand, given: Acting<unknown> | Reading) {
  const { default: actions } = await import(module);
  return await actions[action](args, given) as unknown;
}

export default {
  act: (
    { errand, options }: { errand: Errand; options: ProjectOptions },
    { onEvent }: Acting<unknown>,
  ) => perform(errand, { ...options, onEvent }),

  /** Does the errands side by side. When the inbox ends, it drops those that have not. */
  async read(
    options: ProjectOptions,
    { onEvent }: Acting<ReaderEvent>,
    inbox: AsyncIterable<Errand & { id: number }>,
  ) {
    const { Workspace } = await import("../../workspace/workspace.ts");
    const leaving = new AbortController();
    const { signal } = leaving;
    await (await Workspace.load(options)).withGateway(async (gateway, built) => {
      onEvent({ sources: sourcePaths(built.project.tables) });
      for await (const { id, ...errand } of inbox) {
        perform(errand, { options, gateway, ...built }).then(
          (result) => signal.aborted || onEvent({ id, outcome: { kind: "result", result } }),
          (error) => signal.aborted || onEvent({ id, outcome: replyTo(error) }),
        );
      }
      leaving.abort();
    }, { signal });
  },
};
