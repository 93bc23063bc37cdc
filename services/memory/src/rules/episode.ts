import type { Event } from '@charter/contracts';

const LONGEST_TASK = 1_000;
const MOST_LINES = 20;
const MOST_PERMISSIONS = 3;

const STATES: Partial<Record<Event['type'], string>> = {
  'action.denied': 'denied',
  'action.proposed': 'waiting for approval',
  'action.authorised': 'running',
  'action.lost': 'unknown',
};

/** What a session did, told from its facts and its task. Arguments and results are left out. */
export function episodeOf(started: Event<'session.started'>, task: string, record: readonly Event[]): string {
  const { session, agent } = started.facts;
  const actions = new Map<string, { action: string; permission: string; state: string }>();
  const settle = (id: string, state: string | undefined): void => {
    const action = actions.get(id);
    if (action && state) action.state = state;
  };
  for (const { type, facts } of record) {
    if (type === 'action.denied' || type === 'action.proposed' || type === 'action.authorised') {
      const { id, action, permission } = facts;
      if (facts.session === session) actions.set(id, { action, permission, state: STATES[type]! });
    } else if (type === 'action.finished') settle(facts.id, facts.outcome);
    else if (type === 'action.resolved') settle(facts.id, facts.done ? 'done' : 'failed');
    else if (type === 'action.lost') settle(facts.id, STATES[type]);
    else if (type === 'approval.rejected') settle(facts.about, 'rejected');
  }

  const groups = [...Map.groupBy(actions.values(), ({ action, state }) => `${action} ${state}`)];
  const lines = groups.slice(0, MOST_LINES).map(([what, alike]) => {
    const permissions = [...new Set(alike.map(({ permission }) => permission.slice(0, 200)))];
    const shown = permissions.slice(0, MOST_PERMISSIONS).join(', ');
    const more = permissions.length > MOST_PERMISSIONS ? ', …' : '';
    return `${what}${alike.length > 1 ? ` ×${alike.length}` : ''} (${shown}${more})`;
  });
  if (groups.length > MOST_LINES) lines.push(`and ${groups.length - MOST_LINES} more`);
  const shortened = task.length > LONGEST_TASK ? `${task.slice(0, LONGEST_TASK).toWellFormed()}…` : task;
  return `${agent} had the task "${shortened}". Actions: ${lines.join('; ') || 'none'}.`;
}
