import type { Event, Micros } from '@charter/contracts';
import type { Changes } from '@charter/read-models';
import { tally } from './usage.ts';

export function projectSessions(event: Event, changes: Changes): void | Promise<void> {
  switch (event.type) {
    case 'session.started': {
      const { workspace, principal: owner, at, revision } = event;
      const { session: id, parent, agent, work, expiresAt, budget } = event.facts;
      return changes.put('Session', {
        id,
        workspace,
        parent,
        agent,
        owner,
        work,
        state: 'live',
        at,
        expiresAt,
        budget,
        spent: 0,
        revision,
      });
    }
    case 'session.timed-out':
      return changes.patch('Session', event.facts.session, { state: 'timed-out' });
    case 'session.ended':
      return changes.patch('Session', event.facts.session, { state: 'ended' });
    case 'action.authorised':
      return event.facts.price > 0 ? account(changes, event.facts.id, 1) : undefined;
    case 'tokens.charged':
      return pay(changes, event.facts.session, event.facts.cost, event.at);
    default: {
      const id = refundedBy(event);
      return id === undefined ? undefined : account(changes, id, -1);
    }
  }
}

/** The action whose price, if it was charged, this event gives back. */
function refundedBy(event: Event): string | undefined {
  const refunds =
    event.type === 'action.voided' ||
    (event.type === 'action.finished' && event.facts.outcome === 'failed') ||
    (event.type === 'action.resolved' && !event.facts.done);
  return refunds ? event.facts.id : undefined;
}

/** Charges an action's price or gives it back. Both count in the month in which it was asked for. */
async function account(changes: Changes, id: string, sign: 1 | -1): Promise<void> {
  const action = await changes.get('Action', id);
  if (!action?.deadline || action.price === 0) return;
  await pay(changes, action.session, sign * action.price, action.at);
}

async function pay(changes: Changes, id: string, amount: Micros, at: number): Promise<void> {
  const session = await changes.get('Session', id);
  if (session) tally(changes, session, amount, at);
  await charge(changes, id, amount);
}

async function charge(changes: Changes, id: string | null, amount: Micros): Promise<void> {
  const session = id === null ? undefined : await changes.get('Session', id);
  if (!session) return;
  changes.patch('Session', session.id, { spent: session.spent + amount });
  await charge(changes, session.parent ?? null, amount);
}
