import type { Backtest } from '@charter/contracts';
import { record } from './layout.ts';

function side({ flagged, total, interval, examples }: Backtest['failures']): string {
  const [low, high] = interval.map((share) => Math.round(share * 100));
  const such =
    examples.length > 0
      ? `, such as ${examples
          .slice(0, 3)
          .map(({ about }) => about)
          .join(', ')}`
      : '';
  return `${flagged} of ${total}${total > 0 ? ` (95% interval: ${low}% to ${high}%)` : ''}${such}`;
}

export function describeBacktest({
  failures,
  successes,
  evidence,
  p,
  imported,
  doubtful,
  erased,
  note,
}: Backtest): string {
  return record({
    failuresCaught: side(failures),
    successesStopped: side(successes),
    evidence: `${evidence} (p = ${p})`,
    importedRuns: imported || undefined,
    runsInDoubt: doubtful || undefined,
    erasedRuns: erased || undefined,
    note,
  });
}
