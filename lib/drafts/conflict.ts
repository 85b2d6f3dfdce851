/** What a refused save would have overwritten. */

import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { Edit, SavedDraft } from "./files.ts";

/** A unified diff from what the files hold to the edit. */
export function overwritten(saved: SavedDraft, edit: Edit): string {
  const changed = (["text", "claims"] as const).filter((part) => saved[part] !== edit[part]);
  return changed.map((part) => {
    const file = saved.files[part];
    const options = { context: 1, headerOptions: FILE_HEADERS_ONLY, maxEditLength: 2_000 };
    return createTwoFilesPatch(file, file, saved[part], edit[part], "saved", "yours", options) ??
      `${file} differs in too many lines to show.\n`;
  }).join("");
}
