import { asKind, type Event } from '@charter/contracts';
import { DEFAULT_APPROVERS } from '@charter/permissions';
import type { Changes } from '@charter/read-models';
import { draw, link } from './graph.ts';
import { raise } from './queue.ts';

const MOST_EVIDENCE = 50;

/** Adds evidence to a queue item, which keeps the first piece and the latest. The graph has all of it. */
export async function cite(changes: Changes, id: string, evidence: string): Promise<void> {
  const item = await changes.get('QueueItem', id);
  const cited = [...(JSON.parse(item?.evidence ?? '[]') as string[]), evidence];
  if (cited.length > MOST_EVIDENCE) cited.splice(1, 1);
  changes.patch('QueueItem', id, { evidence: JSON.stringify(cited) });
}

/** What people are told of, and what agents ask of them. */
export function projectAttention(event: Event, changes: Changes): void | Promise<void> {
  switch (event.type) {
    case 'action.authorised': {
      const { id, attention, approval, ruling, agent, action, permission, session } = event.facts;
      if (!attention || (approval && !ruling)) return;
      changes.put('Done', { id, workspace: event.workspace, about: id, at: event.at, session });
      if (attention !== 'interrupt') return;
      const summary = `${agent} ran ${action} on ${permission}`;
      return raise(event, changes, { id: asKind('att', id), kind: 'attention', summary, about: id, session });
    }
    case 'action.voided':
      changes.remove('Done', event.facts.id);
      return changes.remove('QueueItem', asKind('att', event.facts.id));
    case 'attention.asked':
      return ask(event, changes);
    case 'attention.settled':
      return settle(event, changes);
    case 'settlement.refused':
      return link(changes, event.facts.about, { 'refused-to': event.actor });
  }
}

async function ask(event: Event<'attention.asked'>, changes: Changes): Promise<void> {
  const { id, kind, agent } = event.facts;
  const { workspace, actor: session, principal, causes = [] } = event;
  const summary = `${agent} has a ${kind}`;
  changes.put('Question', { id, workspace, session, state: 'waiting' });
  const node = { id, type: kind, label: summary, session, shows: true };
  draw(event, changes, node, { 'asked-by': session, 'based-on': causes });
  const approvers = [[...DEFAULT_APPROVERS, ...(principal.startsWith('member:') ? [principal] : [])]];
  raise(event, changes, { id, kind: 'attention', summary, about: id, session, approvers });
  for (const cause of causes) await cite(changes, id, cause);
}

function settle(event: Event<'attention.settled'>, changes: Changes): void {
  const { id, about, approved } = event.facts;
  const state = approved ? 'approved' : 'rejected';
  changes.remove('QueueItem', id);
  changes.patch('Question', id, { state, by: event.principal, stream: event.stream });
  link(changes, about, {
    [id === about ? 'answered-by' : approved ? 'seen-by' : 'objected-to-by']: event.principal,
  });
}
