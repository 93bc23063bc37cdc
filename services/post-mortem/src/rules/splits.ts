import type { Test, Value } from './features.ts';

/** One feature's value in one action, and the number of the run that it is in. */
export interface Cell {
  run: number;
  value: Value;
}

export type Split = Omit<Test, 'feature'> & { score: number };
export type Scorer = (caught: number, stopped: number) => number;

/** A number with more values than this is a quantity, and is never tested for equality. */
const MOST_CODES = 32;

/** The number with the fewest digits that is over `low` and at most `high`, near their middle if there is a choice. */
function roundest(low: number, high: number): number {
  for (
    let unit = 10 ** Math.ceil(Math.log10(Math.max(Math.abs(low), Math.abs(high))));
    unit > 1e-9;
    unit /= 10
  ) {
    const inside = [(low + high) / 2, high]
      .map((near) => Number((Math.round(near / unit) * unit).toPrecision(15)))
      .find((number) => number > low && number <= high);
    if (inside !== undefined) return inside || 0;
  }
  return high;
}

/** Cells are in the order of their runs, and each run counts once. */
export function scoreOf(
  cells: readonly { run: number }[],
  failed: readonly boolean[],
  scorer: Scorer,
): number {
  let caught = 0;
  let stopped = 0;
  let last = -1;
  for (const { run } of cells) {
    if (run === last) continue;
    if (failed[(last = run)]) caught++;
    else stopped++;
  }
  return scorer(caught, stopped);
}

/** Tries every threshold in one pass, from the most extreme number inwards. A run is flagged by its first. */
function bestThreshold(
  sorted: readonly Cell[],
  operator: '>=' | '<=',
  failed: readonly boolean[],
  scorer: Scorer,
): Split {
  const flagged = new Uint8Array(failed.length);
  let [caught, stopped, score, edge] = [0, 0, -Infinity, 0];
  for (let at = 0; at < sorted.length - 1; at++) {
    const { run, value } = sorted[at]!;
    if (!flagged[run]) {
      flagged[run] = 1;
      if (failed[run]) caught++;
      else stopped++;
    }
    const here = value === sorted[at + 1]!.value ? -Infinity : scorer(caught, stopped);
    if (here > score) [score, edge] = [here, at];
  }
  if (score === -Infinity) return { operator, value: 0, score };
  const [inside, outside] = [Number(sorted[edge]!.value), Number(sorted[edge + 1]!.value)];
  return {
    operator,
    score,
    value: operator === '>=' ? roundest(outside, inside) : -roundest(-outside, -inside) || 0,
  };
}

/** The best test of one feature. Of equals, the one that reads the least: presence, then a threshold, then a value. */
export function bestSplit(cells: readonly Cell[], failed: readonly boolean[], scorer: Scorer): Split {
  const numbers = cells
    .filter(({ value }) => typeof value === 'number')
    .sort((one, other) => (one.value as number) - (other.value as number));
  const splits: Split[] = [
    { operator: 'has', value: true, score: scoreOf(cells, failed, scorer) },
    bestThreshold(numbers.toReversed(), '>=', failed, scorer),
    bestThreshold(numbers, '<=', failed, scorer),
  ];
  const alike = Map.groupBy(cells, ({ value }) => value);
  for (const [value, some] of numbers.length > 0 && alike.size > MOST_CODES ? [] : alike)
    splits.push({ operator: '==', value, score: scoreOf(some, failed, scorer) });
  // A feature with one value is named with it, which is the narrower rule.
  if (alike.size === 1) splits.shift();
  return splits.reduce((best, split) => (split.score > best.score ? split : best));
}
