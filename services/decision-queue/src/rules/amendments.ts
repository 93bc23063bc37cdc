import type { Event } from '@charter/contracts';
import type { Changes } from '@charter/read-models';
import { charterNode, draw } from './graph.ts';

/** The version that an amendment became is `caused-by` it, so `why` shows its tests and any waiver. */
export function projectAmendments(event: Event, changes: Changes): void {
  if (event.type === 'amendment.proposed') {
    const { id, base } = event.facts;
    const edges = { 'proposed-by': event.principal, amends: charterNode(base) };
    draw(event, changes, { id, type: 'amendment', label: 'being tested', shows: true }, edges);
  } else if (event.type === 'amendment.settled') {
    const { id, state, cases } = event.facts;
    const named = (wanted: string): string[] =>
      cases.filter(({ result }) => result === wanted).map(({ name }) => name);
    const details = { passed: named('passed').length, failed: named('failed'), notRun: named('not-run') };
    const waived = state === 'applied' && details.notRun.length > 0;
    changes.patch('Node', id, {
      label: waived ? 'applied under a waiver' : state,
      details: JSON.stringify(details),
    });
  }
}
