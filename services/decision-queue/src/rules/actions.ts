import { asKind, kindOf, type ActionState, type Event } from '@charter/contracts';
import type { Changes, Row } from '@charter/read-models';
import { traceIdOf } from '@charter/telemetry';

type Decision = Event<'action.denied' | 'action.proposed' | 'action.authorised' | 'action.shadowed'>;

function rowOf(event: Decision, state: ActionState): Row<'Action'> {
  const { facts } = event;
  return {
    id: facts.id,
    workspace: event.workspace,
    session: facts.session,
    agent: facts.agent,
    owner: event.principal,
    action: facts.action,
    permission: facts.permission,
    state,
    at: event.at,
    price: facts.price,
    charter: facts.charter,
    rule: facts.rule ?? null,
    grant: 'grant' in facts ? facts.grant : null,
    approval: event.type === 'action.proposed' && !event.facts.challenge ? asKind('apr', facts.id) : null,
    reason: 'reason' in facts ? facts.reason : null,
    trace: traceIdOf(event.trace) ?? null,
    runner: facts.runner ?? null,
    shadow: 'decision' in facts ? facts.decision : null,
    attention: ('attention' in facts && facts.attention) || null,
    observed: facts.observed ? JSON.stringify(facts.observed) : null,
    deadline: 'deadline' in facts ? facts.deadline : null,
    revision: event.revision,
    endRevision: null,
  };
}

export function projectActions(event: Event, changes: Changes): void {
  const end = (id: string, state: ActionState, reason: string | null = null): void => {
    if (kindOf(id) === 'act') changes.patch('Action', id, { state, reason, endRevision: event.revision });
  };
  switch (event.type) {
    case 'action.authorised': {
      const { id, approval, deadline, charter, attention } = event.facts;
      if (approval)
        return changes.patch('Action', id, { state: 'running', reason: null, deadline, charter, attention });
      return changes.put('Action', rowOf(event, 'running'));
    }
    case 'action.finished':
      return end(event.facts.id, event.facts.outcome);
    case 'action.denied':
      return changes.put('Action', rowOf(event, 'denied'));
    case 'action.proposed':
      return changes.put('Action', rowOf(event, 'pending'));
    case 'action.shadowed':
      return changes.put('Action', rowOf(event, 'done'));
    case 'action.lost':
      return end(event.facts.id, 'unknown');
    case 'action.resolved': {
      const { id, done } = event.facts;
      return end(
        id,
        done ? 'done' : 'failed',
        `${event.principal} found that it ${done ? 'happened' : 'did not happen'}.`,
      );
    }
    case 'approval.granted': {
      const { about, grant } = event.facts;
      if (kindOf(about) === 'act')
        changes.patch('Action', about, {
          grant,
          approval: asKind('apr', about),
          reason: `Approved by ${event.principal}.`,
        });
      return;
    }
    case 'approval.rejected':
      return end(event.facts.about, 'rejected', `Rejected by ${event.principal}.`);
    case 'approval.lapsed':
      return end(event.facts.about, 'stale', event.facts.reason);
  }
}
