import { triggerOf, type Control, type Tree } from '@charter/authority';
import { mapTable } from '@charter/charter';
import { asFact, fillPermission } from '@charter/connectors/definitions';
import {
  attribute,
  byService,
  Problem,
  requireManager,
  type Authority,
  type Caller,
  type Draft,
  type Episode,
  type StartRequest,
  SUGGESTED,
} from '@charter/contracts';
import { asOfNow } from './identity.ts';
import { BY_HAND, decideSpawn, type Spawn } from './sessions.ts';

/** Starts the root session of a work item. Whatever bounds it comes from the charter as it stands now. */
export function decideWorkSession(
  tree: Tree,
  control: Control,
  { workspace, work, task, taker, trigger: named }: StartRequest,
  identity: Pick<Spawn, 'id' | 'tokenHash'>,
  now: number,
): Draft<'session.started'> {
  const trigger = named && triggerOf(control, workspace, named.name);
  if (named && !trigger)
    throw new Problem('conflict', `The charter no longer has the trigger ${named.name}.`);
  const agent = taker?.agent ?? trigger?.agent;
  if (agent === undefined)
    throw new Problem('conflict', `${work.id} names no agent, so a person must take it up.`);
  if (agent !== (trigger?.agent ?? agent))
    throw new Problem('forbidden', `Only the agent ${trigger?.agent} may take up ${work.id}.`);

  const caller = taker && asOfNow(control, taker.caller);
  const principal = `trigger:${named?.name}`;
  const by = caller ? attribute(caller) : { workspace, principal, actor: principal };
  const authority: Authority =
    trigger?.authority ?? (caller?.kind === 'member' ? { ...BY_HAND, attention: 'inform' } : SUGGESTED);
  const spawn = {
    ...identity,
    agent,
    task,
    run: taker ? taker.run : true,
    permissions: trigger?.permissions?.map((template) => fillPermission(template, named?.values)),
    budget: trigger?.budget,
    timeout: trigger?.timeout && trigger.timeout / 1000,
  };
  const started = decideSpawn(tree, control, { by, caller }, spawn, now);
  const observes = trigger?.observes
    ? mapTable(trigger.observes, (template) => asFact(fillPermission(template, named?.values)))
    : undefined;
  const terms = named && trigger && { name: named.name, terms: trigger.terms, observes };
  return {
    ...started,
    causes: [work.id],
    content: { task, work },
    facts: { ...started.facts, authority, work: work.id, trigger: terms },
  };
}

export function decideStop(tree: Tree, why: string): Draft[] {
  if (!tree.root?.id || !tree.sessions.get(tree.root.id)?.work) return [];
  const by = byService('decision-queue', tree.root.workspace);
  return [...tree.sessions.values()]
    .filter(({ state }) => state !== 'ended')
    .map(({ id }) => ({ type: 'session.ended', by, facts: { session: id, why } }));
}

export function decideBreak(control: Control, { workspace, id, episode }: Episode): Draft[] {
  if (episode <= (control.episodes.get(id) ?? 0)) return [];
  const by = byService('decision-queue', workspace);
  return [{ type: 'assumption.broken', by, causes: [id], facts: { id, episode } }];
}

/** It may overtake the break that it answers, which then finds its episode used up. */
export function decideRestoral(control: Control, caller: Caller, { id, episode }: Episode): Draft[] {
  requireManager(asOfNow(control, caller), 'restore an assumption');
  const heard = control.episodes.get(id) ?? 0;
  if (episode < heard || (episode === heard && !control.broken.has(id))) return [];
  return [{ type: 'assumption.restored', by: attribute(caller), causes: [id], facts: { id, episode } }];
}
