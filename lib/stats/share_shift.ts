/** Whether a share, such as that of NULLs, moved between periods by more than chance would. */

interface Share {
  hits: number;
  rows: number;
}

export interface Shift {
  /** The index of the period in which the share changed. */
  at: number;
  /** True for a lasting step from period `at` on. False if only that one period is unusual. */
  lasts: boolean;
  usual: number;
  found: number;
  /** The log of the likelihood ratio of two shares to one. */
  evidence: number;
}

interface Limits {
  /** The least difference of shares that counts. */
  minChange: number;
  /** The chance of a false alarm to allow for this series, if its rows are independent. */
  alpha: number;
}

/**
 * The best-supported shift, if any. Every step and every lone period is tried. Chance gives one
 * comparison evidence above t with a probability of about 2e^-t at most (Chernoff's bound), and
 * `alpha` is divided among the comparisons.
 */
export function strongestShift(
  series: readonly Share[],
  { minChange, alpha }: Limits,
): Shift | undefined {
  const whole = series.reduce(plus, { hits: 0, rows: 0 });
  const comparisons = 2 * series.length;
  let needed = Math.log(2 * comparisons / alpha);
  let strongest: Shift | undefined;
  let onward = whole;
  for (const [at, period] of series.entries()) {
    for (const [part, lasts] of [[onward, true], [period, false]] as const) {
      const rest = minus(whole, part);
      if (rest.rows === 0) continue;
      const [usual, found] = [rest.hits / rest.rows, part.hits / part.rows];
      const evidence = logLikelihood(part) + logLikelihood(rest) - logLikelihood(whole);
      if (evidence <= needed || Math.abs(found - usual) < minChange - 1e-12) continue;
      strongest = { at, lasts, usual, found, evidence };
      needed = evidence;
    }
    onward = minus(onward, period);
  }
  return strongest;
}

function logLikelihood({ hits, rows }: Share): number {
  const term = (count: number) => count === 0 ? 0 : count * Math.log(count / rows);
  return term(hits) + term(rows - hits);
}

function plus(a: Share, b: Share): Share {
  return { hits: a.hits + b.hits, rows: a.rows + b.rows };
}

function minus(a: Share, b: Share): Share {
  return { hits: a.hits - b.hits, rows: a.rows - b.rows };
}
