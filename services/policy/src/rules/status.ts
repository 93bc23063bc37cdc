import { chainOf, pauseOf, remainingBudget, type Actor, type Control, type Tree } from '@charter/authority';
import {
  Problem,
  toDollars,
  type Caller,
  type HeldPermission,
  type OutputOf,
  type verbs,
} from '@charter/contracts';
import { held } from '@charter/permissions';
import { checkAgent } from './administration.ts';
import { activeLineage } from './identity.ts';
import { BY_HAND } from './sessions.ts';

type Status = OutputOf<typeof verbs.status>;

/** A session as a member would spawn it, for asking what an agent could do. */
export function imaginedSession(control: Control, workspace: string, agent: string | undefined): Actor[] {
  if (agent === undefined)
    throw new Problem(
      'invalid',
      'Permissions belong to agents. Name one with --agent, or use a session token.',
    );
  checkAgent(control, workspace, agent);
  return [{ agent, granted: [], budget: null, spent: 0, authority: BY_HAND }];
}

export function permissionsOf(
  control: Control,
  workspace: string,
  line: readonly Actor[],
  now: number,
): HeldPermission[] {
  return held(chainOf(control, workspace, line), now).map(({ pattern, mode, delegatable, rule }) => ({
    permission: pattern,
    mode,
    delegatable,
    expires: rule.expiresAt === undefined ? undefined : new Date(rule.expiresAt).toISOString(),
    when: rule.when,
    unless: rule.unless,
    rule: rule.id,
  }));
}

export function statusOf(control: Control, caller: Caller): Status {
  const { version = 0, hash = '' } = control.versions.at(-1) ?? {};
  const { workspace } = caller;
  const common = {
    org: control.charter.org,
    workspace,
    charter: { version, hash },
    paused: !!pauseOf(control, workspace, []),
  };
  if (caller.kind === 'member')
    return { ...common, member: caller.name, tier: caller.tier, workspaces: caller.workspaces };
  if (caller.kind === 'workload') return { ...common, workload: caller.name };
  return { ...common, session: caller.session, agent: caller.agent, owner: caller.owner };
}

/** Also gives the revision that holds the session's task. */
export function sessionStatusOf(
  control: Control,
  tree: Tree,
  { workspace, session: id }: Extract<Caller, { kind: 'session' }>,
  now: number,
): Partial<Status> & { revision: number } {
  const line = activeLineage(control, tree, id, now);
  const { parent, expiresAt, budget, spent, authority, revision } = line.at(-1)!;
  const limit = budget ?? spent + remainingBudget(line);
  return {
    revision,
    parent,
    paused: !!pauseOf(control, workspace, line),
    expires: new Date(expiresAt).toISOString(),
    permissions: permissionsOf(control, workspace, line, now),
    budget: { limit: limit === Infinity ? null : toDollars(limit), spent: toDollars(spent) },
    authority: { ...authority },
  };
}
