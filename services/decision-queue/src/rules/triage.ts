import { kindOf, type Event, type Ground, type OutputOf, type verbs } from '@charter/contracts';
import type { Changes, Row } from '@charter/read-models';

type Report = OutputOf<typeof verbs.triage>;
type Route = Report['routes'][number]['route'];

/** How many challenges are alike in all of these. */
export type Alike = Pick<Row<'Challenge'>, 'grounds' | 'route' | 'approved' | 'ok'> & { _count: number };

function routeOf({ state, approval }: Row<'Action'>, challenge: Row<'Challenge'> | undefined): string {
  if (challenge) return challenge.route === 'open' ? 'unjudged' : challenge.route;
  return state === 'denied' ? 'denied' : approval ? 'approval' : 'fast';
}

/** A later outcome for the same thing corrects the earlier one. */
export function projectTurnouts(event: Event, changes: Changes): void | Promise<void> {
  if (event.type === 'outcome.recorded') return recordTurnout(event, changes);
}

async function recordTurnout(
  { workspace, at, facts }: Event<'outcome.recorded'>,
  changes: Changes,
): Promise<void> {
  const { about: id, ok, session, agent = '' } = facts;
  if (!session) return;
  const turnout = { id, workspace, at, ok, session, agent, route: 'session' };
  const action = kindOf(id) === 'act' ? await changes.get('Action', id) : undefined;
  if (!action) return changes.put('Turnout', turnout);
  const route = routeOf(action, await changes.get('Challenge', id));
  changes.put('Turnout', { ...turnout, at: action.at, action: action.action, route });
  changes.patch('Challenge', id, { ok });
}

function count(groups: readonly Alike[], test: (group: Alike) => boolean = () => true): number {
  return groups.reduce((sum, group) => sum + (test(group) ? group._count : 0), 0);
}

/** `asked` counts every action that reached a person, and `unasked` the rest that were not denied. */
export function countRoutes(
  { asked, unasked, denied }: Record<'asked' | 'unasked' | 'denied', number>,
  challenges: readonly Alike[],
): Record<Route, number> {
  const seen = count(
    challenges,
    ({ route, approved }) => !!approved || route === 'objected' || route === 'unjudged',
  );
  return {
    fast: unasked - (count(challenges) - seen),
    cleared: count(challenges, ({ route }) => route === 'cleared'),
    objected: count(challenges, ({ route }) => route === 'objected'),
    unjudged: count(challenges, ({ route }) => route === 'unjudged' || route === 'open'),
    approval: asked - seen,
    denied,
  };
}

/** The busiest first. A call that was challenged on two grounds counts under both. */
export function countGrounds(challenges: readonly Alike[]): Report['grounds'] {
  const each = challenges.flatMap((group) =>
    (JSON.parse(group.grounds) as Ground[]).map((ground) => ({ ...group, ground })),
  );
  const grounds = [...Map.groupBy(each, ({ ground }) => ground.id)].map(([id, groups]) => ({
    id,
    text: groups[0]!.ground.text,
    challenged: count(groups),
    cleared: count(groups, ({ route }) => route === 'cleared'),
    objected: count(groups, ({ route }) => route === 'objected'),
    rejected: count(groups, ({ approved }) => approved === false),
    overridden: count(groups, ({ route, approved }) => route === 'objected' && approved === true),
    missed: count(groups, ({ route, ok }) => route === 'cleared' && ok === false),
  }));
  return grounds.sort((one, other) => other.challenged - one.challenged);
}
