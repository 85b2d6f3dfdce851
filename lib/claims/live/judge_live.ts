// TEMPORARY: callers move to judgeDraft.
import { readDocument } from "../../documents/formats.ts";
import type { Draft, Evidence } from "../draft.ts";
import { judgeDraft } from "../judge.ts";
export type Old = Omit<Draft, "document"> & { text: string; file: string };
export const judgeLive = (d: Old, e: Evidence) => {
  const j = judgeDraft({ ...d, document: readDocument(d) }, e);
  return { ...j, filled: j.filled.document };
};
