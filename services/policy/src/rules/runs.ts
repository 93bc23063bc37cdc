import { inactivityOf, lineage, pauseOf, rootFacts, type Standpoint } from '@charter/authority';
import { asKind, byService, type Draft, type RunStanding } from '@charter/contracts';

export function runStandingOf({ tree, control, now }: Standpoint, id: string, on?: string): RunStanding {
  const line = lineage(tree, id);
  const session = line.at(-1);
  if (!session?.run) return { over: 'it was ended or has timed out' };
  const over = inactivityOf(control, tree, line, now);
  if (over) return { over };
  const action = on === undefined ? undefined : tree.actions.get(on);
  return {
    started: session.revision,
    paused: !!pauseOf(control, rootFacts(tree).workspace, line),
    waiting: action ? action.state !== 'unknown' : on !== undefined && tree.requests.has(asKind('req', on)),
  };
}

/** Only a live session that was started as a run is given a second token. */
export function decideAdmission(setting: Standpoint, session: string, tokenHash: string): Draft[] {
  if (runStandingOf(setting, session).over !== undefined) return [];
  const by = byService('dialectic', rootFacts(setting.tree).workspace);
  return [{ type: 'run.admitted', by, facts: { session, tokenHash } }];
}
