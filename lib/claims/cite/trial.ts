/** Puts a proposed claim before the judge that `check` uses, at its own number and nowhere else. */

import type { ClaimResult } from "../../core/result.ts";
import { type Order, ordersIn } from "../../prose/context/direction.ts";
import type { Numeral, Passage } from "../../prose/scan.ts";
import { type Claim, type ClaimInput, parseClaims, selectionsOf } from "../claim.ts";
import { compare, type Sources, sourcesOf } from "../compare.ts";
import type { Comparison } from "../compare_number.ts";
import { checkLevels } from "../direction.ts";
import type { Draft, Evidence } from "../draft.ts";
import { numberIn } from "../rows.ts";
import { onlyPeriodOf } from "../wording/cited.ts";

export interface NumberIn {
  numeral: Numeral;
  passage: Passage;
}

export class Trial {
  readonly #draft: Draft;
  readonly #evidence: Evidence;
  /** By the columns that a claim picks rows by, which the judge reads as labels. */
  readonly #sources = new Map<string, Sources>();
  readonly #orders = new Map<Passage, Map<Numeral, Order[]>>();
  /** By where its number starts in the document: the claim that it has, or is likeliest to get. */
  readonly #cited = new Map<number, { claim: Claim; actual: Comparison["actual"] }>();

  /** `results` are those of the draft's own claims, in their order. */
  constructor(draft: Draft, { evidence, results }: { evidence: Evidence; results: ClaimResult[] }) {
    this.#draft = draft;
    this.#evidence = evidence;
    for (const [i, { occurrences, actual }] of results.entries()) {
      for (const { start } of occurrences) {
        this.#cited.set(start, { claim: draft.claims[i]!, actual });
      }
    }
  }

  /** Undefined for what is not a valid claim. */
  parse(proposed: ClaimInput): Claim | undefined {
    const declared = { value: proposed, placeOf: () => this.#draft.document.placeOf(0) };
    return parseClaims([declared], { problems: [], vars: this.#evidence.vars })[0];
  }

  /** The first claim that passes at a number is taken for its own, when its partner's is judged. */
  judge(proposed: ClaimInput, { numeral, passage }: NumberIn): Comparison | undefined {
    const claim = this.parse(proposed);
    if (!claim) return;
    const orders = this.#ordersIn(passage).get(numeral) ?? [];
    const comparison = compare(claim, {
      ...this.#sourcesFor(claim),
      isProposed: true,
      paired: new Set(orders.length > 0 ? [numeral] : []),
      occurrences: [{ ...numeral, passage, numerals: [numeral] }],
    })[0]!;
    if (comparison.verdict !== "ok") return comparison;

    const own = { claim, actual: comparison.actual };
    const level = checkLevels(orders, (end) => {
      const { claim, actual = null } =
        (end === numeral ? own : this.#cited.get(end.source.start)) ?? {};
      return {
        value: numberIn(actual),
        period: claim && onlyPeriodOf(claim, this.#sourcesFor(claim)),
      };
    }).get(numeral);
    if (level?.direction === "contradicted") return { ...comparison, ...level };
    this.#cited.getOrInsert(numeral.source.start, own);
    return comparison;
  }

  #sourcesFor(claim: Claim): Sources {
    const keys = selectionsOf(claim).map((
      { selection: { step, where } },
    ) => [step, Object.keys(where)]);
    return this.#sources.getOrInsertComputed(
      JSON.stringify(keys),
      () => sourcesOf({ ...this.#draft, claims: [...this.#draft.claims, claim] }, this.#evidence),
    );
  }

  #ordersIn(passage: Passage): Map<Numeral, Order[]> {
    return this.#orders.getOrInsertComputed(passage, () => {
      const orders = new Map<Numeral, Order[]>();
      for (const order of ordersIn(passage)) {
        for (const end of [order.from, order.to]) orders.getOrInsert(end, []).push(order);
      }
      return orders;
    });
  }
}
