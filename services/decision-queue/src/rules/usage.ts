import type { Micros } from '@charter/contracts';
import type { Changes, Row } from '@charter/read-models';
import { countOnDay } from './days.ts';

export const ALL_TIME = 'all';

/** Adds a charge, or takes off a refund, in every running total that covers it. */
export function tally(
  changes: Changes,
  { id: session, workspace, agent }: Row<'Session'>,
  spent: Micros,
  at: number,
): void {
  countOnDay(changes, { workspace, agent, at }, { spent });
  const levels = { workspace: {}, agent: { agent }, session: { agent, session } };
  for (const period of [ALL_TIME, new Date(at).toISOString().slice(0, 7)]) {
    for (const [level, names] of Object.entries(levels)) {
      const id = [period, level, workspace, ...Object.values(names)].join(' ');
      changes.add('Usage', { id, period, level, workspace, ...names, spent: 0 }, { spent });
    }
  }
}
