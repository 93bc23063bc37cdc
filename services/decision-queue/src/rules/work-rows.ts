import { asKind, kindOf, rootOf, type Authority, type Event } from '@charter/contracts';
import type { Changes } from '@charter/read-models';
import { charterNode, draw, link } from './graph.ts';
import { cite } from './attention-rows.ts';
import { raise } from './queue.ts';

/** Later than any real time. What is still expected counts down from it, so one index orders the whole list. */
const UNSETTLED = 9e14;

export function awaiting(due: number): { state: string; at: number } {
  return { state: 'waiting', at: UNSETTLED - due };
}

function rankOf(priority: number, at: number, id: string): string {
  return `${String(100 - priority).padStart(3, '0')}.${String(at).padStart(15, '0')}.${id}`;
}

/** The rows, nodes and queue items of signals, work and outcomes. */
export function projectWork(event: Event, changes: Changes): void | Promise<void> {
  const { workspace, at } = event;
  switch (event.type) {
    case 'signal.received': {
      const { id, type, subject, source, delivery, version, echo } = event.facts;
      changes.put('Signal', { id, workspace, type, subject, at });
      const details = { source, delivery, type, subject, version, echo };
      const node = { id, type: 'signal', label: `${type} on ${subject}`, details };
      return draw(event, changes, node, { 'delivered-by': event.principal });
    }
    case 'work.opened':
      return open(event, changes);
    case 'work.held': {
      const { id } = event.facts;
      changes.patch('Work', id, { state: 'held' });
      const summary = 'Work is held. Approve to let it be taken up, or reject to cancel it';
      return raise(event, changes, { id: asKind('hld', id), kind: 'attention', summary, about: id });
    }
    case 'work.resumed':
      changes.remove('QueueItem', asKind('hld', event.facts.id));
      link(changes, event.facts.id, { 'resumed-by': event.actor });
      return changes.patch('Work', event.facts.id, { state: 'open' });
    case 'work.released':
      return changes.patch('Work', event.facts.id, { state: 'open' });
    case 'work.taken':
      return take(event, changes);
    case 'work.closed':
      return close(event, changes);
    case 'priority.proposed': {
      const { id, proposal, agent, from, priority } = event.facts;
      const summary = `${agent} proposes to move ${id} from priority ${from} to ${priority}`;
      const session = event.actor;
      const node = { id: proposal, type: 'proposal', label: summary, session, shows: true };
      draw(event, changes, node, { 'proposed-by': session, covers: id });
      return raise(event, changes, { id: proposal, kind: 'priority-change', summary, about: id, session });
    }
    case 'priority.dropped':
      link(changes, event.facts.proposal, { 'dropped-by': event.actor });
      return changes.remove('QueueItem', event.facts.proposal);
    case 'priority.changed':
      return reprioritise(event, changes);
    case 'trigger.failed':
      return reportFailure(event, changes);
    case 'outcome.recorded': {
      const { id, about, ok, session, byPerson } = event.facts;
      const node = {
        id,
        type: 'outcome',
        label: ok ? 'ok' : 'failed',
        session,
        details: { ok, byPerson },
        shows: true,
      };
      draw(event, changes, node, { 'outcome-of': about, 'recorded-by': event.actor });
      link(changes, about, { 'turned-out': id });
      return changes.patch('Expected', about, { state: ok ? 'landed' : 'missed', at, outcome: id });
    }
  }
}

function open(event: Event<'work.opened'>, changes: Changes): void {
  const { workspace, at, actor } = event;
  const { id, trigger, signal, charter, subject, agent, authority, priority } = event.facts;
  const suggester = kindOf(actor) === 'ses' ? actor : undefined;
  changes.put('Work', {
    ...{ id, workspace, trigger, signal, subject, agent, priority, suggester, at },
    state: 'open',
    authority: JSON.stringify(authority),
    rank: rankOf(priority, at, id),
    attempts: 0,
  });
  draw(
    event,
    changes,
    { id, type: 'work', label: subject, details: { subject, authority } },
    {
      'caused-by': event.causes,
      'triggered-by': trigger && `trigger:${trigger}`,
      'suggested-by': suggester,
      'decided-under': charter === undefined ? undefined : charterNode(charter),
    },
  );
  if (suggester) changes.put('Done', { id: asKind('sug', id), workspace, about: id, at, session: suggester });
  else changes.put('Expected', { id, workspace, ...awaiting(at) });
  if (authority.attention !== 'interrupt') return;
  const summary = `The trigger ${trigger} has opened work on ${subject}`;
  raise(event, changes, { id: asKind('att', id), kind: 'attention', summary, about: id });
}

async function take(event: Event<'work.taken'>, changes: Changes): Promise<void> {
  const { id, session, authority } = event.facts;
  const work = await changes.get('Work', id);
  if (!work) return;
  const { agent } = (await changes.get('Session', session)) ?? work;
  const attempts = work.attempts + 1;
  changes.patch('Work', id, {
    state: 'taken',
    session,
    agent,
    attempts,
    authority: JSON.stringify(authority),
  });
  changes.put('Expected', { id, workspace: event.workspace, ...awaiting(work.at) });
  link(changes, id, { 'attempted-by': session });
}

async function close(event: Event<'work.closed'>, changes: Changes): Promise<void> {
  const { workspace, at } = event;
  const { id, state, session } = event.facts;
  const work = await changes.get('Work', id);
  if (!work) return;
  changes.patch('Work', id, { state });
  changes.patch('Node', id, { label: `${work.subject}: ${state}` });
  changes.remove('QueueItem', asKind('hld', id));
  const dropped = state === 'superseded' || state === 'cancelled';
  // An agent's word that its work is over must not take that work out of a person's sight.
  if (dropped || event.actor.startsWith('member:')) changes.remove('QueueItem', asKind('att', id));
  if (dropped) {
    link(changes, id, { [`${state}-by`]: event.causes ?? event.actor });
    changes.remove('Expected', id);
  } else if (session && (JSON.parse(work.authority) as Authority).attention !== 'silent') {
    changes.put('Done', { id, workspace, about: id, at, session });
  }
}

async function reprioritise(event: Event<'priority.changed'>, changes: Changes): Promise<void> {
  const { id, priority, proposal } = event.facts;
  const work = await changes.get('Work', id);
  if (work) changes.patch('Work', id, { priority, rank: rankOf(priority, work.at, id) });
  link(changes, id, { 'reprioritised-by': proposal ?? event.actor });
  if (!proposal) return;
  link(changes, proposal, { 'approved-by': event.actor });
  changes.remove('QueueItem', proposal);
}

/** A trigger that fails on every signal makes one item, not one for each. */
async function reportFailure(event: Event<'trigger.failed'>, changes: Changes): Promise<void> {
  const { trigger, signal } = event.facts;
  const id = `att_${rootOf(event.facts.id)}`;
  const summary = `The trigger ${trigger} could not make work of a signal`;
  link(changes, signal, { 'failed-in': `trigger:${trigger}` });
  if (!(await changes.get('QueueItem', id)))
    raise(event, changes, { id, kind: 'attention', summary, about: signal });
  await cite(changes, id, signal);
}
