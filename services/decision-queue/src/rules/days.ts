import { kindOf, toDollars, type Counts, type Event } from '@charter/contracts';
import type { Changes, Row } from '@charter/read-models';

export const DAY = 86_400_000;
export const NOTHING = {
  alone: 0,
  asked: 0,
  denied: 0,
  failed: 0,
  approved: 0,
  rejected: 0,
  waited: 0,
  spent: 0,
};
export type Sums = typeof NOTHING;
type Added = Partial<Sums & { actions: number }>;

export function countOnDay(
  changes: Changes,
  { workspace, agent, at }: { workspace: string; agent: string; at: number },
  counts: Added,
): void {
  const day = Math.floor(at / DAY);
  changes.add(
    'Day',
    { id: `${day} ${workspace} ${agent}`, workspace, agent, day, actions: 0, ...NOTHING },
    counts,
  );
}

/** Whatever becomes of an action counts on the day when it was asked for. */
async function countLater(
  changes: Changes,
  id: string,
  counts: (action: Row<'Action'>) => Partial<Sums>,
): Promise<void> {
  const action = kindOf(id) === 'act' && (await changes.get('Action', id));
  if (action) countOnDay(changes, action, counts(action));
}

/** A void call is decided, and so counted, again. One that had waited only loses its claim. */
async function uncount(changes: Changes, id: string): Promise<void> {
  const action = await changes.get('Action', id);
  if (!action || action.approval) return;
  countOnDay(changes, action, { alone: -1, actions: (await changes.get('Challenge', id)) ? 0 : -1 });
}

export function projectDays(event: Event, changes: Changes): void | Promise<void> {
  const { workspace, at } = event;
  switch (event.type) {
    case 'action.authorised': {
      const { id, agent, approval, ruling } = event.facts;
      if (!approval) return countOnDay(changes, { workspace, agent, at }, { actions: 1, alone: 1 });
      return ruling && countLater(changes, id, () => ({ alone: 1 }));
    }
    case 'action.voided':
      return uncount(changes, event.facts.id);
    case 'action.denied':
      return countOnDay(changes, { workspace, agent: event.facts.agent, at }, { actions: 1, denied: 1 });
    case 'action.proposed': {
      const { agent, challenge } = event.facts;
      return countOnDay(changes, { workspace, agent, at }, { actions: 1, asked: challenge ? 0 : 1 });
    }
    case 'challenge.referred':
      return countLater(changes, event.facts.about, () => ({ asked: 1 }));
    case 'action.finished':
      if (event.facts.outcome === 'done') return;
      return countLater(changes, event.facts.id, () => ({ failed: 1 }));
    case 'approval.granted':
      return countLater(changes, event.facts.about, (action) => ({ approved: 1, waited: at - action.at }));
    case 'approval.rejected':
      return countLater(changes, event.facts.about, () => ({ rejected: 1 }));
  }
}

export function countsOf(rows: readonly Sums[]): Counts {
  const sums = { ...NOTHING };
  for (const row of rows) for (const name of Object.keys(sums) as (keyof Sums)[]) sums[name] += row[name];
  const { waited, spent, ...counts } = sums;
  const secondsToApproval = sums.approved > 0 ? Math.round(waited / sums.approved) / 1000 : null;
  return { ...counts, secondsToApproval, spent: toDollars(spent) };
}
