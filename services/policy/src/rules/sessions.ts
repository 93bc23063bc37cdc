import {
  agentOf,
  chainOf,
  lineage,
  maySpawn,
  pauseOf,
  remainingBudget,
  spell,
  versionOf,
  type Control,
  type Session,
  type Tree,
} from '@charter/authority';
import { versionsFor } from '@charter/constitution';
import {
  attribute,
  LIMITS,
  manages,
  Problem,
  toDollars,
  toMicros,
  type Attribution,
  type Authority,
  type Caller,
  type Draft,
  type Micros,
} from '@charter/contracts';
import { checkNaming, parsePattern } from '@charter/permissions';
import { checkAgent } from './administration.ts';
import { equip } from './briefing.ts';
import { activeLineage } from './identity.ts';

const DEFAULT_SECONDS = 8 * 3600;
export const BY_HAND: Authority = { execution: 'act', attention: 'silent', priority_effect: 'none' };

export interface Spawn {
  id: string;
  tokenHash: string;
  agent: string;
  task: string;
  permissions?: string[];
  skills?: string[];
  /** Dollars. */
  budget?: number;
  /** Seconds. */
  timeout?: number;
  run?: boolean;
}

/** With no caller, a trigger starts its own agent. */
export function decideSpawn(
  tree: Tree,
  control: Control,
  { by, caller }: { by: Attribution; caller?: Caller },
  spawn: Spawn,
  now: number,
): Draft<'session.started'> {
  const { workspace } = by;
  const { agent } = spawn;
  const ancestors = caller?.kind === 'session' ? activeLineage(control, tree, caller.session, now) : [];
  const parent = ancestors.at(-1);
  checkAgent(control, workspace, agent);
  if (parent) checkRoom(tree, ancestors);
  else if (tree.root) throw new Problem('conflict', 'That session id is taken. Try again.');
  else if (caller && !maySpawn(control, by.principal, workspace, agent)) {
    throw new Problem(
      'forbidden',
      `You may not spawn ${agent}. An executive can add you to its \`spawnable_by\`.`,
    );
  }
  const paused = pauseOf(control, workspace, [...ancestors, { agent }]);
  if (paused) throw new Problem('forbidden', paused);

  if (spawn.run) checkRunnable(tree, control);

  const holders = chainOf(control, workspace, parent ? ancestors : [{ agent }]);
  const permissions = spawn.permissions?.map((pattern) => spell(control, workspace, pattern));
  for (const pattern of permissions ?? []) {
    parsePattern(pattern);
    const refusal = checkNaming(holders, pattern, now, { delegating: !!parent });
    if (refusal) throw new Problem('forbidden', refusal);
  }

  const equipment = equip(control, workspace, agent, spawn.skills);
  const expiresAt = Math.min(
    now + Math.ceil((spawn.timeout ?? DEFAULT_SECONDS) * 1000),
    parent?.expiresAt ?? Infinity,
  );
  return {
    type: 'session.started',
    by,
    causes: parent && [parent.id],
    content: { task: spawn.task },
    facts: {
      session: spawn.id,
      parent: parent?.id,
      ...equipment,
      constitution: versionsFor(control.charter.constitution, equipment),
      permissions: permissions ?? (parent && []),
      budget: budgetFor(spawn, agentOf(control, workspace, agent)?.budget, ancestors),
      expiresAt,
      tokenHash: spawn.tokenHash,
      authority: parent?.authority ?? BY_HAND,
      run: spawn.run || undefined,
      work: parent?.work,
      startedWith: caller?.kind === 'member' ? caller.token : undefined,
      control: control.revision,
      charter: versionOf(control),
    },
  };
}

function checkRoom(tree: Tree, ancestors: readonly Session[]): void {
  if (ancestors.length > LIMITS.delegationDepth) {
    throw new Problem('forbidden', `Delegation may go at most ${LIMITS.delegationDepth} sessions deep.`);
  }
  if (tree.sessions.size >= LIMITS.sessionsPerRoot) {
    throw new Problem(
      'too-many',
      `One tree may have ${LIMITS.sessionsPerRoot} open sessions. End some first.`,
    );
  }
}

function checkRunnable({ root }: Tree, control: Control): void {
  if (!control.charter.models.agent) {
    throw new Problem(
      'conflict',
      'The charter has no model to run an agent on. Add `models: default:` to charter.yaml and apply it, or leave out --run and give the token to an agent of your own.',
    );
  }
  if ((root?.runs ?? 0) >= LIMITS.runsPerRoot)
    throw new Problem(
      'forbidden',
      `One root session and its descendants may have ${LIMITS.runsPerRoot} runs in all.`,
    );
}

function budgetFor(
  { budget, agent }: Spawn,
  ceiling: number | undefined,
  ancestors: readonly Session[],
): Micros | null {
  if (budget === undefined) return ceiling === undefined ? null : toMicros(ceiling);
  if (budget > (ceiling ?? Infinity)) {
    throw new Problem('forbidden', `The charter gives a session of ${agent} at most $${ceiling}.`);
  }
  const left = remainingBudget(ancestors);
  if (toMicros(budget) > left) {
    throw new Problem(
      'forbidden',
      `A budget of $${budget} is more than the $${toDollars(left)} that you have left.`,
    );
  }
  return toMicros(budget);
}

/** Refuses alike a tree that does not exist and one in another workspace. */
export function checkVisible(tree: Tree, caller: Caller, id: string): void {
  if (tree.root?.workspace !== caller.workspace) {
    throw new Problem('not-found', `There is no ${id} in the workspace ${caller.workspace}.`);
  }
}

/** Ends a session and its descendants, parents first. */
export function decideEnd(tree: Tree, caller: Caller, id: string): Draft<'session.ended'>[] {
  const by = attribute(caller);
  const allowed =
    caller.kind === 'session'
      ? lineage(tree, id).some((session) => session.id === caller.session)
      : manages(caller) || by.principal === tree.root?.owner;
  if (!allowed) {
    throw new Problem('forbidden', 'A session may be ended by itself, an ancestor, its owner, or a manager.');
  }
  const ending = new Set([id]);
  const drafts: Draft<'session.ended'>[] = [];
  for (const session of tree.sessions.values()) {
    if (session.parent && ending.has(session.parent)) ending.add(session.id);
    if (ending.has(session.id) && session.state !== 'ended') {
      drafts.push({ type: 'session.ended', by, facts: { session: session.id, why: `${by.actor} ended it` } });
    }
  }
  return drafts;
}

/** How many actions of these sessions could still run or are running. */
export function unfinishedIn(tree: Tree, sessions: readonly string[]): number {
  return [...tree.actions.values()].filter(
    ({ state, call }) => state !== 'unknown' && sessions.includes(call.session),
  ).length;
}
