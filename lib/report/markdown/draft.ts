/** A draft as its readers get it: plain Markdown, with nothing of the checking left in it. */

import { caveatsOf } from "../../claims/blocks/captions.ts";
import { LITERAL } from "../../claims/claim.ts";
import type { SessionResult } from "../../core/result.ts";
import { type Publishing, publishMarkdown } from "../../documents/markdown/publish.ts";
import { inWrittenOrder } from "../text.ts";

/**
 * Citations lose their links, assumptions and doubtful quotations say what they are, a table block
 * becomes a table and a chart an image. Comments are left out, and other HTML stays text.
 */
export function finalMarkdown(
  { text, claims, blocks }: SessionResult,
  { imageOf }: Pick<Publishing, "imageOf">,
): string {
  return publishMarkdown(text ?? "", {
    unlinked: new Set([LITERAL, ...claims.map(({ id }) => id)]),
    notes: caveatsOf(claims),
    blocks,
    imageOf,
    cleaned: inWrittenOrder,
  });
}
