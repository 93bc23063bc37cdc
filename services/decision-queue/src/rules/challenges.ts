import { asKind, kindOf, RULING_GRACE, type Event } from '@charter/contracts';
import type { Changes } from '@charter/read-models';
import { charterNode, draw, link } from './graph.ts';
import { raise } from './queue.ts';

function open(event: Event<'action.proposed'>, changes: Changes): void {
  const { id, grounds, challenge } = event.facts;
  if (!grounds) return;
  const { workspace, at } = event;
  changes.put('Challenge', {
    id,
    workspace,
    at,
    grounds: JSON.stringify(grounds),
    route: challenge ? 'open' : 'unjudged',
  });
  if (challenge) changes.put('Due', { id: asKind('dlb', id), at: challenge.deadline + RULING_GRACE });
  for (const ground of grounds.filter(({ kind }) => kind === 'threshold'))
    draw(event, changes, { id: ground.id, type: 'threshold', label: ground.text });
  link(changes, id, { 'challenged-by': grounds.map((ground) => ground.id) });
}

async function refer(event: Event<'challenge.referred'>, changes: Changes): Promise<void> {
  const { about, finding, reason, approvers, expiresAt } = event.facts;
  const action = await changes.get('Action', about);
  if (!action) throw new Error(`Action ${about} was referred before it was proposed`);
  const id = asKind('apr', about);
  changes.patch('Action', about, { approval: id, grant: null, reason });
  changes.patch('Challenge', about, {
    route: finding === 'stop' || finding === 'unsure' ? 'objected' : 'unjudged',
  });
  changes.patch('Node', id, { details: JSON.stringify({ approvers }) });
  const summary = `${action.agent} wants to run ${action.action}, which needs ${action.permission}`;
  raise(event, changes, {
    id,
    kind: 'approval',
    summary,
    about,
    approvers,
    expiresAt,
    session: action.session,
  });
}

function closedBy(event: Event): string | undefined {
  switch (event.type) {
    case 'challenge.cleared':
    case 'challenge.referred':
    case 'approval.granted':
    case 'approval.rejected':
    case 'approval.lapsed':
      return kindOf(event.facts.about) === 'act' ? event.facts.about : undefined;
    case 'action.lost':
      return event.facts.id;
    default:
      return undefined;
  }
}

/** A challenged action stays out of the queue until policy refers it to a person. */
export function projectChallenges(event: Event, changes: Changes): void | Promise<void> {
  const closed = closedBy(event);
  if (closed) changes.remove('Due', asKind('dlb', closed));
  switch (event.type) {
    case 'action.proposed':
      return open(event, changes);
    case 'challenge.cleared': {
      const { about, grant, deliberation } = event.facts;
      changes.patch('Action', about, { grant, reason: `Cleared by the dialectic in ${deliberation}.` });
      return changes.patch('Challenge', about, { route: 'cleared' });
    }
    case 'challenge.referred':
      return refer(event, changes);
    case 'approval.granted':
    case 'approval.rejected':
      return changes.patch('Challenge', event.facts.about, { approved: event.type === 'approval.granted' });
  }
}

function conclude(event: Event<'deliberation.concluded'>, changes: Changes): void {
  const { id, session, parties, cited, ...conclusion } = event.facts;
  const { finding, failure, prevails } = conclusion;
  const label = [finding, failure ?? prevails].filter(Boolean).join(': ');
  const node = { id, type: 'ruling', label, session, details: conclusion, shows: true };
  draw(event, changes, node, { cites: cited.map((one) => one.id) });
  if (finding !== 'escalated' || !parties) return;
  const summary = `A dispute needs an executive: approve to side with ${parties[0]}, or reject to side with ${parties[1]}`;
  raise(event, changes, {
    id,
    kind: 'approval',
    summary,
    about: id,
    approvers: [['tier:executive']],
    session,
  });
}

export function projectDeliberations(event: Event, changes: Changes): void {
  switch (event.type) {
    case 'deliberation.opened': {
      const { id, about, session, charter } = event.facts;
      if (about) link(changes, about, { 'judged-in': id });
      const edges = { 'decided-under': charterNode(charter), 'asked-by': about ? undefined : event.actor };
      return draw(event, changes, { id, type: 'ruling', label: 'deliberating', session }, edges);
    }
    case 'deliberation.concluded':
      return conclude(event, changes);
    case 'dispute.decided': {
      const { id, prevails } = event.facts;
      changes.remove('QueueItem', id);
      changes.patch('Node', id, { label: `decided: ${prevails}` });
      return link(changes, id, { 'settled-by': event.principal });
    }
    case 'dispute.refused':
      return link(changes, event.facts.id, { 'refused-to': event.actor });
  }
}
