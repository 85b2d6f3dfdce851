/** What the Draft page does to a project. Only a fresh process loads this. */

import type { Edit } from "../../drafts/files.ts";
import { openDraft } from "../../drafts/open.ts";
import { saveDraft } from "../../drafts/save.ts";
import type { Acting } from "../desk/table.ts";

type In<Args> = { folder: string } & Args;

export default {
  open: ({ folder }: In<object>, options: Acting) => openDraft(folder, options),
  save: ({ folder, ...edit }: In<Edit & { version: string }>, options: Acting) =>
    saveDraft(folder, { ...edit, ...options }),
  async release({ folder, ...args }: In<{ digest: string; label?: string }>, options: Acting) {
    const { release } = await import("../../release/release.ts");
    return await release(folder, { ...args, ...options });
  },
};
