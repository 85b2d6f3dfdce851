/** Adds files to a folder, and never replaces one. */

import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Files } from "./templates.ts";

export class Scaffold {
  readonly written: string[] = [];
  readonly kept: string[] = [];

  constructor(readonly root: string) {}

  /** A link counts, wherever it leads. */
  has(file: string): boolean {
    return lstatSync(join(this.root, file), { throwIfNoEntry: false }) !== undefined;
  }

  /** Writes files that belong together: none of them, if one is there, or one of `rivals` is. */
  async add(files: Files, rivals: string[] = []): Promise<boolean> {
    const present = [...Object.keys(files), ...rivals].filter((file) => this.has(file));
    this.kept.push(...present);
    if (present.length > 0) return false;
    for (const [file, text] of Object.entries(files)) {
      const path = join(this.root, file);
      await Deno.mkdir(dirname(path), { recursive: true });
      await Deno.writeTextFile(path, text, { createNew: true });
      this.written.push(file);
    }
    return true;
  }
}
