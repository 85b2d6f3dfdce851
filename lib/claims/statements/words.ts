/** Matches patterns against a sentence's words, and gives the tokens that they cover. */

import type { Sentence, Stretch } from "../wording/sentences.ts";

/** Patterns match a clause's words in lower case, each with a space after it. */
export const pattern = (source: string) => new RegExp(`(?<![^ ])(?:${source}) `, "gu");

export interface Found extends Stretch {
  groups: Record<string, string | undefined>;
}

/** A sentence's words, to be matched a stretch at a time. */
export class Words {
  constructor(readonly sentence: Sentence) {}

  get whole(): Stretch {
    return { first: 0, last: this.sentence.tokens.length - 1 };
  }

  textOf({ first, last }: Stretch): string {
    return this.sentence.tokens.slice(first, last + 1).map(({ word }) => `${word} `).join("");
  }

  find(wanted: RegExp, within: Stretch): Found[] {
    let [at, offset] = [within.first, 0];
    const tokenAt = (index: number) => {
      while (offset < index) offset += this.sentence.tokens[at++]!.word.length + 1;
      return at;
    };
    return Array.from(this.textOf(within).matchAll(wanted), ({ 0: text, index, groups = {} }) => (
      { first: tokenAt(index), last: tokenAt(index + text.length) - 1, groups }
    ));
  }
}
