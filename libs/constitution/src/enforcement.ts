import type { Fired } from '@charter/contracts';
import type { Condition } from '@charter/permissions';
import { type Effect, EFFECTS, type Heuristic } from './constitution.ts';
import { anatomyOf, compileMatch, keyOf, keysOf, matchContext, type Occasion } from './match.ts';
import { inScope } from './selection.ts';

export interface Firing {
  heuristic: Heuristic & { effect: Effect };
  /** Its match could not be evaluated, which counts as a match. */
  doubt?: true;
}

interface Exact {
  heuristic: Firing['heuristic'];
  observes: boolean;
  condition?: Condition;
}

interface Index {
  keyed: Map<string, Exact[]>;
  general: Exact[];
  byArgument: boolean;
}

const indexes = new WeakMap<readonly Heuristic[], Index>();

function indexOf(heuristics: readonly Heuristic[]): Index {
  let index = indexes.get(heuristics);
  if (index) return index;
  index = { keyed: new Map(), general: [], byArgument: false };
  for (const heuristic of heuristics) {
    if (heuristic.match === undefined || heuristic.effect === undefined) continue;
    const { guard, reads } = anatomyOf(heuristic.match);
    const exact = { heuristic: heuristic as Firing['heuristic'], observes: reads.has('observed') };
    const keys =
      heuristic.scope.actions?.map((action) => keyOf('action', action, action.endsWith(':*'))!) ?? guard;
    if (!keys) index.general.push(exact);
    for (const key of new Set(keys)) {
      if (!index.keyed.get(key)?.push(exact)) index.keyed.set(key, [exact]);
      index.byArgument ||= key.startsWith('argument ');
    }
  }
  indexes.set(heuristics, index);
  return index;
}

/**
 * The heuristics whose match holds or cannot be evaluated. While the other system has yet to be read
 * (`unobserved`), only those that are already certain.
 */
export function firingOn(heuristics: readonly Heuristic[], occasion: Occasion, unobserved = false): Firing[] {
  const { keyed, general, byArgument } = indexOf(heuristics);
  const candidates =
    keyed.size === 0
      ? general
      : general.concat(
          ...keysOf(occasion, byArgument).flatMap((key) => (keyed.has(key) ? [keyed.get(key)!] : [])),
        );
  if (candidates.length === 0) return [];
  const context = matchContext(occasion);
  const { workspace, agent, domain, action = '' } = occasion;
  const audience = { workspace, agent, action, domains: domain === undefined ? [] : [domain] };
  const firings: Firing[] = [];
  for (const exact of candidates) {
    const { heuristic } = exact;
    if (!inScope(heuristic.scope, audience) || (unobserved && exact.observes)) continue;
    const holds = (exact.condition ??= compileMatch(heuristic.match!))(context);
    if (holds === false || firings.some((firing) => firing.heuristic === heuristic)) continue;
    firings.push(holds ? { heuristic } : { heuristic, doubt: true });
  }
  if (!unobserved) return firings;
  // One that is yet to be settled may outrank these.
  const unsettled = [
    ...candidates.filter(({ observes }) => observes),
    ...firings.filter(({ doubt }) => doubt),
  ];
  return firings.filter(
    ({ doubt, heuristic }) =>
      !doubt && unsettled.every((other) => other.heuristic.priority <= heuristic.priority),
  );
}

function strictnessOf({ heuristic }: Firing): number {
  return EFFECTS.indexOf(heuristic.effect);
}

/** Of some firings, those that have the strictest effect. */
export function strictest(firings: readonly Firing[]): Firing[] {
  const most = firings.reduce((sofar, firing) => Math.max(sofar, strictnessOf(firing)), 0);
  return firings.filter((firing) => strictnessOf(firing) === most);
}

/** Priority first, then the stricter effect. One in doubt may win, but never displaces a stricter one. */
export function prevailing(firings: readonly Firing[]): Firing[] {
  const top = firings.reduce(
    (sofar, { doubt, heuristic }) => (doubt ? sofar : Math.max(sofar, heuristic.priority)),
    -Infinity,
  );
  return strictest(firings.filter(({ heuristic }) => heuristic.priority >= top));
}

/** As an action's facts record them: each once, in an order that does not depend on the file's. */
export function recordOf(firings: readonly Firing[]): Fired[] {
  const byId = new Map<string, Fired>();
  for (const {
    heuristic: { id, effect },
    doubt,
  } of firings) {
    if (!doubt || !byId.has(id)) byId.set(id, doubt ? { id, effect, doubt } : { id, effect });
  }
  return [...byId.values()].sort((one, other) => (one.id < other.id ? -1 : 1));
}
