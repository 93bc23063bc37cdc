export type Interval = [low: number, high: number];

export interface Side {
  total: number;
  flagged: number;
}

export interface Counts {
  failures: Side;
  successes: Side;
}

const Z = 1.959964;

/** Wilson's 95% interval for a share. */
export function wilson(count: number, total: number): Interval {
  if (total === 0) return [0, 1];
  const centre = (count + (Z * Z) / 2) / (total + Z * Z);
  const half = (Z * Math.sqrt((count * (total - count)) / total + (Z * Z) / 4)) / (total + Z * Z);
  return [Math.max(0, centre - half), Math.min(1, centre + half)];
}

/** Newcombe's 95% interval for the first share less the second. */
export function difference(one: Side, other: Side): Interval {
  if (one.total === 0 || other.total === 0) return [-1, 1];
  const [a, b] = [one.flagged / one.total, other.flagged / other.total];
  const [[aLow, aHigh], [bLow, bHigh]] = [wilson(one.flagged, one.total), wilson(other.flagged, other.total)];
  return [a - b - Math.hypot(a - aLow, bHigh - b), a - b + Math.hypot(aHigh - a, b - bLow)];
}

export function rounded([low, high]: Interval): Interval {
  return [Number(low.toFixed(3)), Number(high.toFixed(3))];
}

/** Fisher's exact test, one-sided: the chance of this many flagged failures or more, were flags dealt at random. */
export function fisher({ failures, successes }: Counts): number {
  const flagged = failures.flagged + successes.flagged;
  const [least, most] = [Math.max(0, flagged - successes.total), Math.min(flagged, failures.total)];
  const addLogs = (a: number, b: number): number => Math.max(a, b) + Math.log1p(Math.exp(-Math.abs(a - b)));
  let [term, all, tail] = [0, -Infinity, -Infinity];
  for (let count = least; count <= most; count++) {
    all = addLogs(all, term);
    if (count >= failures.flagged) tail = addLogs(tail, term);
    const ways = (failures.total - count) * (flagged - count);
    term += Math.log(ways / ((count + 1) * (successes.total - flagged + count + 1)));
  }
  return Math.min(1, Math.exp(tail - all));
}

/** The log-likelihood gained by telling flagged runs from the rest. Nothing unless they fail more often. */
export function separation({ failures, successes }: Counts): number {
  if (failures.flagged * successes.total <= successes.flagged * failures.total) return 0;
  const fit = (bad: number, good: number): number =>
    (bad && bad * Math.log(bad / (bad + good))) + (good && good * Math.log(good / (bad + good)));
  return (
    fit(failures.flagged, successes.flagged) +
    fit(failures.total - failures.flagged, successes.total - successes.flagged) -
    fit(failures.total, successes.total)
  );
}

const STRONG = { p: 0.001, caught: 5 };

export function evidenceOf(counts: Counts, p = fisher(counts)): 'strong' | 'weak' | 'none' {
  const { failures, successes } = counts;
  const noBetter = successes.flagged > 0 && separation(counts) === 0 && successes.flagged < successes.total;
  if (failures.flagged === 0 || noBetter) return 'none';
  return p <= STRONG.p && failures.flagged >= STRONG.caught ? 'strong' : 'weak';
}
