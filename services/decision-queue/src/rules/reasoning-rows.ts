import type { Charter } from '@charter/charter';
import { assumptionId, derivedFrom, kindOf, type Event } from '@charter/contracts';
import type { Changes } from '@charter/read-models';
import { cite } from './attention-rows.ts';
import { isBelief, isDeclared } from './beliefs.ts';
import { draw, link } from './graph.ts';
import { iso } from './paging.ts';
import { raise, type Raised } from './queue.ts';
import { awaiting } from './work-rows.ts';

/** The kinds of id of the queue items that a review settles. */
export const REVIEW_ITEMS = { 'assumption-changed': 'chg', deadline: 'due', attention: 'esc' } as const;

/** The rows, nodes and queue items of reasoning records, their reviews, and metrics. */
export function projectReasoning(event: Event, changes: Changes): void | Promise<void> {
  switch (event.type) {
    case 'charter.applied':
      return declare(event, changes);
    case 'reasoning.recorded':
      return record(event, changes);
    case 'approval.granted':
      return link(changes, event.facts.grant, { 'rests-on': event.facts.assumes });
    case 'belief.tested':
      return test(event, changes);
    case 'review.due': {
      const { id, reviewAt } = event.facts;
      changes.patch('Reasoning', id, { dueAt: null });
      return bringUp(event, changes, {
        kind: 'deadline',
        summary: `The review of a decision was due at ${iso(reviewAt)}`,
      });
    }
    case 'review.held':
      return review(event, changes);
    case 'metric.updated': {
      const { workspace, at } = event;
      return changes.put('Metric', { id: `${workspace}:${event.facts.name}`, workspace, at, ...event.facts });
    }
  }
}

async function declare(event: Event<'charter.applied'>, changes: Changes): Promise<void> {
  const { version: declared, charter } = event.facts;
  for (const [workspace, { assumptions, agents }] of Object.entries((charter as Charter).workspaces)) {
    for (const [name, { statement, tests }] of Object.entries(assumptions)) {
      const id = assumptionId(workspace, name);
      const first = { kind: 'assumption', state: 'holds', actor: event.actor, at: event.at };
      const known = (await changes.get('Reasoning', id)) ?? { id, workspace, ...first };
      changes.put('Reasoning', { ...known, declared, statement });
      draw(event, changes, { id, type: 'assumption', label: statement, workspace, details: { name, tests } });
    }
    for (const { id, assumes } of Object.values(agents).flatMap(({ rules }) => rules ?? []))
      link(changes, id, { 'rests-on': assumes });
  }
}

function record(event: Event<'reasoning.recorded'>, changes: Changes): void {
  const { workspace, at, actor } = event;
  const { id, kind, agent, assumes, actions = [], supersedes, tests, reviewAt } = event.facts;
  changes.put('Reasoning', {
    ...{ id, workspace, kind, actor, agent, at, reviewAt },
    state: isBelief(id) ? 'holds' : 'current',
    dueAt: reviewAt,
    tests: tests && JSON.stringify(tests),
    watching: tests ? workspace : undefined,
  });
  draw(
    event,
    changes,
    { id, type: kind, label: kind, details: { tests }, shows: true },
    { 'based-on': event.causes, 'rests-on': assumes, supersedes, 'recorded-by': actor },
  );
  for (const action of actions)
    link(changes, action, { [kind === 'artifact' ? 'produced' : 'carries-out']: id });
  if (kind === 'artifact') link(changes, id, { 'caused-by': actions });
  if (reviewAt !== undefined) changes.put('Expected', { id, workspace, ...awaiting(reviewAt) });
  if (supersedes) changes.patch('Reasoning', supersedes, { state: 'superseded' });
}

/** A record has at most one item in the queue, and each occasion has its own id. */
async function bringUp(
  event: Event<'belief.tested' | 'review.due' | 'review.held'>,
  changes: Changes,
  item: Pick<Raised, 'summary' | 'approvers'> & { kind: keyof typeof REVIEW_ITEMS },
): Promise<void> {
  const about = event.facts.id;
  const id = `${REVIEW_ITEMS[item.kind]}_${derivedFrom(20, event.stream, event.revision)}`;
  const earlier = (await changes.get('Reasoning', about))?.item;
  const evidence = earlier ? (await changes.get('QueueItem', earlier))?.evidence : undefined;
  if (earlier) changes.remove('QueueItem', earlier);
  raise(event, changes, { ...item, id, about });
  changes.patch('QueueItem', id, { evidence });
  changes.patch('Reasoning', about, { item: id });
}

async function test(event: Event<'belief.tested'>, changes: Changes): Promise<void> {
  const { id, evidence, holds, material } = event.facts;
  link(changes, id, { [holds ? 'supported-by' : 'contradicted-by']: evidence });
  const belief = await changes.get('Reasoning', id);
  if (holds || !belief) return;
  if (belief.state === 'holds') {
    changes.patch('Reasoning', id, { state: 'broken' });
    const summary = `${kindOf(id) === 'bet' ? 'A bet' : 'An assumption'} has been contradicted`;
    if (material && !belief.item) await bringUp(event, changes, { kind: 'assumption-changed', summary });
  }
  const item = (await changes.get('Reasoning', id))?.item;
  if (item) await cite(changes, item, evidence);
}

async function review(event: Event<'review.held'>, changes: Changes): Promise<void> {
  const { id, result, next } = event.facts;
  const node = `rev_${derivedFrom(20, event.stream, event.revision)}`;
  draw(
    event,
    changes,
    { id: node, type: 'review', label: result, shows: true },
    { covers: id, 'held-by': event.actor },
  );
  link(changes, id, { 'reviewed-in': node });
  if (result === 'escalate') {
    changes.patch('Reasoning', id, { dueAt: null });
    const summary = `${event.actor} has escalated a review`;
    return bringUp(event, changes, { kind: 'attention', summary, approvers: [['tier:executive']] });
  }
  const row = await changes.get('Reasoning', id);
  if (row?.item) changes.remove('QueueItem', row.item);
  const continuing = isBelief(id) ? 'holds' : undefined;
  const stopped = isDeclared(id) ? { state: 'broken' } : { state: 'reconsidered', watching: null };
  const dates = { reviewAt: next ?? null, dueAt: next ?? null };
  changes.patch('Reasoning', id, {
    item: null,
    ...dates,
    ...(result === 'continue' ? { state: continuing } : stopped),
  });
  if ((await changes.get('Expected', id))?.state !== 'waiting') return;
  if (next === undefined) changes.remove('Expected', id);
  else changes.patch('Expected', id, awaiting(next));
}
