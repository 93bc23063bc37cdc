import type { Charter } from '@charter/charter';
import { asKind, kindOf, type Event, type Grant, type SignedGrant } from '@charter/contracts';
import type { Changes } from '@charter/read-models';
import { traceIdOf } from '@charter/telemetry';

/** An edge reads from its source: an action is `performed-by` a session. Those with no target are left out. */
export type Edges = Record<string, string | readonly string[] | undefined>;

export interface Drawn {
  id: string;
  type: string;
  /** Built from facts alone. Content is read from the log when the node is shown. */
  label: string;
  workspace?: string;
  session?: string;
  details?: object;
  /** Whether it shows the event's content. */
  shows?: boolean;
}

export function draw(
  event: Event,
  changes: Changes,
  { details, shows, ...node }: Drawn,
  edges: Edges = {},
): void {
  changes.put('Node', {
    workspace: event.workspace,
    ...node,
    at: event.at,
    trace: traceIdOf(event.trace),
    details: details && JSON.stringify(details),
    ...(shows && event.sealed ? { stream: event.stream, revision: event.revision } : {}),
  });
  link(changes, node.id, edges);
}

export function listEdges(from: string, edges: Edges): { from: string; type: string; to: string }[] {
  return Object.entries(edges).flatMap(([type, targets]) =>
    [targets ?? []].flat().map((to) => ({ from, type, to })),
  );
}

export function link(changes: Changes, from: string, edges: Edges): void {
  for (const edge of listEdges(from, edges))
    changes.put('Edge', { id: `${from} ${edge.type} ${edge.to}`, ...edge });
}

export function charterNode(version: number): string {
  return `charter:${version}`;
}

/** The nodes of policy's events. */
export function projectGraph(event: Event, changes: Changes): void | Promise<void> {
  switch (event.type) {
    case 'charter.applied':
      return drawCharter(event, changes);
    case 'session.started':
      return drawSession(event, changes);
    case 'grant.issued': {
      const { signed, rule } = event.facts;
      return drawGrant(event, changes, signed, { 'derived-from': rule });
    }
    case 'permission.requested': {
      const { id, session, agent, permission } = event.facts;
      const node = { id, type: 'request', label: `${agent} requested ${permission}`, session, shows: true };
      draw(event, changes, node, { 'performed-by': session, required: asKind('apr', id) });
      return drawApproval(event, changes);
    }
    case 'action.proposed':
      return drawApproval(event, changes);
    case 'approval.granted':
      drawGrant(event, changes, event.facts.signed, { 'rests-on': asKind('apr', event.facts.about) });
      if (kindOf(event.facts.about) === 'req')
        link(changes, event.facts.about, { produced: event.facts.grant });
      return drawDecision(event, changes, asKind('apr', event.facts.about), 'approved');
    case 'challenge.cleared':
      return drawGrant(event, changes, event.facts.signed, { 'rests-on': event.facts.deliberation });
    case 'approval.rejected':
      return drawDecision(event, changes, asKind('apr', event.facts.about), 'rejected');
    case 'approval.lapsed':
      return changes.patch('Node', asKind('apr', event.facts.about), {
        label: `stale: ${event.facts.reason}`,
      });
    case 'approval.counted':
      return link(changes, asKind('apr', event.facts.about), { 'approved-by': event.principal });
    case 'approval.refused':
      return link(changes, asKind('apr', event.facts.about), { 'refused-to': event.actor });
    case 'action.resolved':
      return link(changes, event.facts.id, { 'settled-by': event.principal });
    case 'proposal.made': {
      const { id, summary, kind } = event.facts;
      const node = { id, type: 'proposal', label: summary, details: { kind }, shows: true };
      return draw(event, changes, node, { 'proposed-by': event.actor, 'caused-by': event.causes });
    }
    case 'proposal.settled':
      return link(changes, event.facts.id, { [`${event.facts.state}-by`]: event.actor });
    case 'proposal.refused':
      return link(changes, event.facts.id, { 'refused-to': event.actor });
  }
}

function drawCharter(event: Event<'charter.applied'>, changes: Changes): void {
  const { version, hash, commit } = event.facts;
  const node = {
    id: charterNode(version),
    type: 'charter',
    label: `version ${version}`,
    details: { version, hash, commit },
  };
  draw(event, changes, node, { 'applied-by': event.principal, 'caused-by': event.causes });
  for (const [workspace, { agents }] of Object.entries((event.facts.charter as Charter).workspaces)) {
    for (const { id, ...rule } of Object.values(agents).flatMap(({ rules }) => rules ?? [])) {
      const label = `${rule.mode} ${rule.pattern}${rule.when ? ` when ${rule.when}` : ''}`;
      draw(event, changes, { id, type: 'rule', label, workspace, details: rule });
    }
  }
}

function drawSession(event: Event<'session.started'>, changes: Changes): void {
  const { session, parent, agent, permissions, authority, work, skills, constitution, charter } = event.facts;
  const task = asKind('tsk', session);
  const node = {
    id: session,
    type: 'session',
    label: agent,
    session,
    details: { permissions, authority, skills, constitution, charter },
  };
  draw(event, changes, node, {
    'caused-by': task,
    'runs-as': `agent:${agent}`,
    'acts-for': event.principal,
    'spawned-by': parent,
  });
  draw(
    event,
    changes,
    { id: task, type: 'task', label: 'task', session, shows: true },
    { 'set-by': event.actor, 'part-of': work },
  );
}

function drawGrant(event: Event, changes: Changes, signed: SignedGrant, edges: Edges): void {
  const { id, scope, session, charter } = JSON.parse(signed.statement) as Grant;
  draw(
    event,
    changes,
    { id, type: 'grant', label: scope, session, details: signed },
    { ...edges, 'decided-under': charterNode(charter) },
  );
  changes.patch('Node', id, { stream: event.stream, revision: event.revision });
}

function drawApproval(event: Event<'action.proposed' | 'permission.requested'>, changes: Changes): void {
  const { id, session, approvers } = event.facts;
  draw(
    event,
    changes,
    { id: asKind('apr', id), type: 'approval', label: 'waiting', session, details: { approvers } },
    { covers: id },
  );
}

function drawDecision(event: Event, changes: Changes, approval: string, label: string): void {
  changes.patch('Node', approval, { label, at: event.at, stream: event.stream, revision: event.revision });
  link(changes, approval, { [`${label}-by`]: event.principal });
}
