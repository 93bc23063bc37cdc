import {
  evolveTallies,
  fits,
  initialTallies,
  isCounted,
  type Control,
  type Tallies,
} from '@charter/authority';
import type { Attribution, Usage } from '@charter/contracts';
import { Journal, Snapshots, Streams } from '@charter/event-log';
import { Injectable } from '@nestjs/common';
import type { Limits } from './rules/calls.ts';

function usageOf({ limit, amount }: Limits[number]): Usage {
  return { limit: limit.id, amount, per: limit.per };
}

/** After a restore the tallies miss whatever ran since the backup, so for one period nothing is known to fit. */
function allFit(tallies: Tallies, control: Control, limits: Limits, now: number): boolean {
  const restoredAt = control.restored?.at ?? -Infinity;
  return limits.every(
    (one) => now >= restoredAt + one.limit.per && fits(tallies, usageOf(one), one.limit.max, now),
  );
}

/** Running totals for rules with a `limit`. One stream holds a workspace's, so racing replicas cannot both fit. */
@Injectable()
export class LimitCounter {
  private readonly streams: Streams<Tallies>;

  constructor(journal: Journal, snapshots: Snapshots) {
    this.streams = new Streams(
      { version: 1, initial: initialTallies, evolve: evolveTallies },
      journal,
      snapshots,
    );
  }

  /** Counts a call against all of its limits or none, and says which. */
  count(control: Control, by: Attribution, claim: string, limits: Limits): Promise<boolean> {
    return this.streams.run(`limits-${by.workspace}`, (turn) => {
      const uncounted = limits.filter((one) => !isCounted(turn.state, claim, usageOf(one), turn.now));
      if (!allFit(turn.state, control, uncounted, turn.now)) return false;
      if (uncounted.length > 0)
        turn.record([{ type: 'limit.used', by, facts: { claim, usage: uncounted.map(usageOf) } }]);
      return true;
    });
  }

  wouldFit(control: Control, workspace: string, limits: Limits): Promise<boolean> {
    return this.streams.read(`limits-${workspace}`, ({ state, now }) => allFit(state, control, limits, now));
  }
}
