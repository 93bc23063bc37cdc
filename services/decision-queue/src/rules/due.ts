import { kindOf, type Event } from '@charter/contracts';
import type { Changes } from '@charter/read-models';

/** Running actions are left out, as nearly all end within a batch: their rows hold their deadlines. */
export function projectDue(event: Event, changes: Changes): void {
  switch (event.type) {
    case 'session.started':
      return changes.put('Due', { id: event.facts.session, at: event.facts.expiresAt });
    case 'session.timed-out':
    case 'session.ended':
      return changes.remove('Due', event.facts.session);
    case 'action.proposed':
    case 'permission.requested':
      return changes.put('Due', { id: event.facts.id, at: event.facts.expiresAt });
    case 'approval.granted':
      return kindOf(event.facts.about) === 'req' ? changes.remove('Due', event.facts.about) : undefined;
    case 'approval.rejected':
    case 'approval.lapsed':
      return changes.remove('Due', event.facts.about);
    case 'action.authorised':
      return event.facts.approval ? changes.remove('Due', event.facts.id) : undefined;
    case 'action.lost':
      return changes.remove('Due', event.facts.id);
  }
}
