/** A frozen session is not replayed. Its latest release is tested against its receipt. */

import { neverReleased, type Receipt, storedReleases } from "../project/releases.ts";
import { folderDifferences, writtenDifferences } from "../audit/release_checks.ts";
import type { ClaimResult, Frozen } from "../core/result.ts";
import type { ProjectFiles } from "../project/files.ts";

export interface FrozenSession extends Frozen {
  /** The released claims, for other sessions to quote. None if anything differs. */
  claims: ClaimResult[];
}

export async function testFrozen(
  { name, folder, written }: { name: string; folder: string; written: Receipt["written"] },
  files: ProjectFiles,
): Promise<FrozenSession> {
  const release = storedReleases(folder).at(-1);
  if (!release) return { label: null, differences: [neverReleased(name)], claims: [] };
  const receipt = "receipt" in release ? release.receipt : undefined;
  const differences = [
    ...await folderDifferences(release, files),
    ...receipt ? writtenDifferences(receipt, written) : [],
  ];
  const claims = receipt && differences.length === 0 ? receipt.claims : [];
  const place = { file: files.name(release.folder), line: 1 };
  const untraced = { message: "", formula: "", steps: [], cells: [], occurrences: [], place };
  return {
    label: release.label,
    differences,
    claims: claims.map((claim) => ({ ...claim, ...untraced })),
  };
}
