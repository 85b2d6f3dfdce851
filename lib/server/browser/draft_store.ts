/// <reference lib="dom" />
/** Keeps unsaved text in the browser, each tab's apart, until it is saved or discarded. */

import type { Edit } from "../../drafts/files.ts";

export interface Kept extends Edit {
  /** Of the saved draft that was edited. */
  version: string;
  at: number;
}

export class Store {
  readonly #prefix: string;
  #own = "";

  constructor(draft: string) {
    this.#prefix = `tieout.draft.v1.${draft}.`;
  }

  /** What this tab had before it was loaded again. */
  resume(): Kept | undefined {
    const earlier = sessionStorage.getItem(this.#prefix);
    // A duplicated tab starts with the same key, and must not write over its original's text.
    this.setAside();
    return earlier ? this.take(earlier) : undefined;
  }

  /** False if the browser has no room for it. */
  keep(unsaved: Omit<Kept, "at"> | undefined): boolean {
    try {
      if (unsaved) localStorage.setItem(this.#own, JSON.stringify({ ...unsaved, at: Date.now() }));
      else localStorage.removeItem(this.#own);
      return true;
    } catch {
      return false;
    }
  }

  /** Leaves what this tab has kept among the `others`. */
  setAside(): void {
    this.#own = this.#prefix + crypto.getRandomValues(new BigUint64Array(1));
    sessionStorage.setItem(this.#prefix, this.#own);
  }

  /** By key, newest first. */
  others(): [string, Kept][] {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(this.#prefix) && key !== this.#own)
      .map((key): [string, Kept] => [key, JSON.parse(localStorage.getItem(key)!)])
      .sort(([, a], [, b]) => b.at - a.at);
  }

  take(key: string): Kept | undefined {
    const kept = localStorage.getItem(key);
    localStorage.removeItem(key);
    return kept ? JSON.parse(kept) : undefined;
  }
}
