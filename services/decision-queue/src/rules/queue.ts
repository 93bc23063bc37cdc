import { asKind, type Approvers, type Event, type QueueKind } from '@charter/contracts';
import { DEFAULT_APPROVERS } from '@charter/permissions';
import type { Changes } from '@charter/read-models';

/** Something that may already have gone wrong comes before something that is safely waiting. */
const URGENCY: Record<QueueKind, number> = {
  attention: 1,
  'assumption-changed': 2,
  approval: 3,
  deadline: 4,
  'priority-change': 5,
};

export interface Raised {
  id: string;
  kind: QueueKind;
  /** Built from facts alone, since it is kept outside the log. */
  summary: string;
  about: string;
  approvers?: Approvers;
  expiresAt?: number;
  session?: string;
}

export function raise(event: Event, changes: Changes, { approvers, ...item }: Raised): void {
  const { workspace, at, stream, revision } = event;
  const rank = `${URGENCY[item.kind]}.${String(item.expiresAt ?? at).padStart(15, '0')}.${item.id}`;
  changes.put('QueueItem', {
    ...item,
    workspace,
    rank,
    at,
    stream,
    revision,
    approvers: JSON.stringify(approvers ?? [DEFAULT_APPROVERS]),
  });
}

/** The items that policy's events raise and settle. */
export function projectQueue(event: Event, changes: Changes): void | Promise<void> {
  switch (event.type) {
    case 'action.proposed':
    case 'permission.requested': {
      if ('challenge' in event.facts) return;
      const { id, agent, permission, approvers, expiresAt, session } = event.facts;
      const wish =
        event.type === 'action.proposed' ? `wants to run ${event.facts.action}, which needs` : 'requests';
      const summary = `${agent} ${wish} ${permission}`;
      return raise(event, changes, {
        id: asKind('apr', id),
        kind: 'approval',
        summary,
        about: id,
        approvers,
        expiresAt,
        session,
      });
    }
    case 'approval.granted':
    case 'approval.rejected':
    case 'approval.lapsed':
      return changes.remove('QueueItem', asKind('apr', event.facts.about));
    case 'action.lost':
      return raiseUnknown(event, changes);
    case 'action.finished':
      return event.facts.late ? changes.remove('QueueItem', event.facts.id) : undefined;
    case 'action.resolved':
      return changes.remove('QueueItem', event.facts.id);
    case 'proposal.made': {
      const { id, summary, approvers } = event.facts;
      return raise(event, changes, { id, kind: 'approval', summary, about: id, approvers });
    }
    case 'proposal.settled':
      return changes.remove('QueueItem', event.facts.id);
  }
}

async function raiseUnknown(event: Event<'action.lost'>, changes: Changes): Promise<void> {
  const { id } = event.facts;
  const action = await changes.get('Action', id);
  if (!action) throw new Error(`Action ${id} was lost before it was decided`);
  changes.remove('QueueItem', asKind('apr', id));
  const summary = `Nobody knows whether ${action.agent}'s ${action.action} on ${action.permission} happened`;
  raise(event, changes, { id, kind: 'attention', summary, about: id, session: action.session });
}
