/** How many marked rows turn up when some rows are picked at random, without replacement. */

interface Urn {
  rows: number;
  marked: number;
  picks: number;
}

/** Up to this many marked rows, deciding each in turn is the quicker way. */
const FEW = 12;

/** One random outcome, in time that grows with the square root of `marked`. */
export function drawMarked(urn: Urn, random: () => number): number {
  return urn.marked <= FEW ? drawOneByOne(urn, random) : drawFromMode(urn, random());
}

/** Roughly what `drawMarked` costs, in calls of `random`. */
export function costOfDraw(marked: number): number {
  return marked <= FEW ? marked : 2 * FEW + Math.sqrt(marked) / 2;
}

function drawOneByOne({ rows, marked, picks }: Urn, random: () => number): number {
  let found = 0;
  for (let i = 0; i < marked; i++) found += Number(random() * (rows - i) < picks - found);
  return found;
}

/** Inverse transform sampling that starts at the mode and works outwards. `chance` is uniform. */
function drawFromMode({ rows, marked, picks }: Urn, chance: number): number {
  const spare = rows - marked - picks;
  const mode = Math.floor((picks + 1) * (marked + 1) / (rows + 2));
  const atMode = Math.exp(
    logChoose(marked, mode) + logChoose(rows - marked, picks - mode) - logChoose(rows, picks),
  );
  let above = atMode;
  let below = atMode;
  let left = chance - atMode;
  for (let up = mode, down = mode; left > 0 && above + below > 0; up++, down--) {
    above *= (marked - up) * (picks - up) / ((up + 1) * (spare + up + 1));
    left -= above;
    if (left <= 0) return up + 1;
    below *= down * (spare + down) / ((marked - down + 1) * (picks - down + 1));
    left -= below;
    if (left <= 0) return down - 1;
  }
  return mode;
}

function logChoose(n: number, k: number): number {
  return logFactorial(n) - logFactorial(k) - logFactorial(n - k);
}

const LOG_FACTORIALS = new Float64Array(256);
for (let n = 2; n < LOG_FACTORIALS.length; n++) {
  LOG_FACTORIALS[n] = LOG_FACTORIALS[n - 1]! + Math.log(n);
}

/** Past the table, Stirling's series is good to ten decimal places. */
function logFactorial(n: number): number {
  if (n < LOG_FACTORIALS.length) return LOG_FACTORIALS[n]!;
  return (n + 0.5) * Math.log(n) - n + Math.log(2 * Math.PI) / 2 + 1 / (12 * n);
}
