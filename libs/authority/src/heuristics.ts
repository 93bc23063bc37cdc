import { type Firing, firingOn, prevailing, recordOf, strictest } from '@charter/constitution';
import type { Fired } from '@charter/contracts';
import type { Actor, Case } from './assess.ts';
import type { Control } from './control.ts';
import { heuristicsFor } from './learnt.ts';
import { agentOf } from './standing.ts';

export interface Heeded {
  fired: Fired[];
  /** Those whose effect holds. They all have the same one. */
  deciding: Firing[];
}

const NAMED = 3;
const QUOTED = 300;

/**
 * What the exact heuristics say about a call. It is judged as each agent of its lineage, and under each
 * permission that it needs, so neither a child nor a compound command steps round one.
 */
export function heed(
  control: Control,
  workspace: string,
  line: readonly Actor[],
  call: Case,
): Heeded | undefined {
  const heuristics = heuristicsFor(control, line[0]?.id, call.now);
  if (heuristics.length === 0) return undefined;
  const { action, args, effect, price, observed, now, askedAt = now } = call;
  const fired: Firing[] = [];
  const winners: Firing[] = [];
  for (const { agent } of line) {
    const domain = agentOf(control, workspace, agent)?.domain;
    for (const permission of [call.permission, ...(call.harness?.also ?? [])]) {
      for (const at of askedAt === now ? [now] : [askedAt, now]) {
        const occasion = { action, permission, args, agent, domain, workspace, effect, price, observed, at };
        const firings = firingOn(heuristics, occasion, call.unobserved);
        if (firings.length === 0) continue;
        fired.push(...firings);
        winners.push(...prevailing(firings));
      }
    }
  }
  if (fired.length === 0) return undefined;
  const deciding = new Map(strictest(winners).map((firing) => [firing.heuristic.id, firing]));
  return { fired: recordOf(fired), deciding: [...deciding.values()] };
}

const SAYS = { deny: 'forbids it', approve: 'calls for approval', challenge: 'calls for a second opinion' };

/** Quotes the charter, and never an argument. */
export function explain(deciding: readonly Firing[]): string {
  const sentences = deciding.slice(0, NAMED).map(({ heuristic: { id, source, effect, text }, doubt }) => {
    const quoted = text.replaceAll('**', '');
    const words = quoted.length > QUOTED ? `${quoted.slice(0, QUOTED).toWellFormed()}…` : quoted;
    const caveat = doubt
      ? ' Its match could not be evaluated, which counts as a match. Is an argument missing, or of the wrong type?'
      : '';
    return `${id} (${source}) ${SAYS[effect]}: "${words}"${caveat}`;
  });
  return [...sentences, ...(deciding.length > NAMED ? [`So do ${deciding.length - NAMED} more.`] : [])].join(
    ' ',
  );
}
