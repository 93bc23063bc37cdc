import { kindOf, type Event, type GraphNode } from '@charter/contracts';
import type { Changes } from '@charter/read-models';
import { draw, link } from './graph.ts';

const MOST_EVIDENCE = 50;

export function isMemory(id: string): boolean {
  return kindOf(id) === 'mem';
}

export function withoutText({ id, type, at }: GraphNode): GraphNode {
  return { id, type, at, label: 'a memory' };
}

/** Where the edges that say when a session was given each memory begin. No node has this id. */
function timelineOf(session: string): string {
  return `recalls ${session}`;
}

/** A query for what a session had been given by some time, latest first. The ids of these edges sort by time. */
export function givenBy(
  session: string,
  at: number,
): { where: object; orderBy: { id: 'desc' }; take: number } {
  const from = timelineOf(session);
  return { where: { from, id: { lt: `${from} ${at + 1}` } }, orderBy: { id: 'desc' }, take: MOST_EVIDENCE };
}

/** Memories are evidence. An action's edges to them are derived when asked for, so none is stored for each call. */
export function projectMemories(event: Event, changes: Changes): void {
  switch (event.type) {
    case 'memory.stored': {
      const { id, type, scope, session } = event.facts;
      const author = session ?? event.principal;
      const node = { id, type: 'evidence', label: `${type} in ${scope}`, session: author, shows: true };
      return draw(event, changes, { ...node, details: { memory: type, scope } }, { 'written-by': author });
    }
    case 'memory.corrected':
      changes.patch('Node', event.facts.id, { revision: event.revision });
      return link(changes, event.facts.id, { 'corrected-by': event.principal });
    case 'memory.forgotten':
      changes.patch('Node', event.facts.id, { label: 'a forgotten memory', stream: null, revision: null });
      return link(changes, event.facts.id, { 'forgotten-by': event.principal });
    case 'memory.recalled': {
      const { session, memories } = event.facts;
      link(changes, timelineOf(session), { [event.at]: memories });
    }
  }
}
