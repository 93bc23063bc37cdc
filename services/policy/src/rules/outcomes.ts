import { bySession, type Tree } from '@charter/authority';
import { attribute, Problem, requireManager, type Caller, type Draft, type Finish } from '@charter/contracts';

/** Whether a failure speaks for one attempt only, since another may have sent the action by now. */
export function isOutdated(tree: Tree, { id, outcome, resendable }: Finish): boolean {
  return outcome === 'failed' && !!resendable && tree.actions.get(id)?.state !== 'running';
}

/** A late answer still settles an action that was given up as unknown. */
export function decideFinish(tree: Tree, { id, outcome, result, reason, undelivered }: Finish): Draft[] {
  const action = tree.actions.get(id);
  if (!action?.claim) return [];
  const by = bySession(tree, action.call.session);
  const content = { result, reason };
  const late = action.state === 'unknown' || undefined;
  if (outcome !== 'unknown')
    return [{ type: 'action.finished', by, content, facts: { id, outcome, undelivered, late } }];
  return action.state === 'running' ? [{ type: 'action.lost', by, content, facts: { id } }] : [];
}

export function decideDelivery(tree: Tree, id: string): Draft[] {
  const reply = tree.undelivered.get(id);
  return reply ? [{ type: 'action.delivered', by: bySession(tree, reply.session), facts: { id } }] : [];
}

export function decideResolution(
  tree: Tree,
  caller: Caller,
  { id, done, reason }: { id: string; done: boolean; reason?: string },
): Draft[] {
  requireManager(caller, 'settle an unknown action');
  if (tree.actions.get(id)?.state !== 'unknown') {
    throw new Problem(
      'conflict',
      `The outcome of ${id} is not unknown. \`charter wait ${id}\` shows where it stands.`,
    );
  }
  const content = reason === undefined ? undefined : { reason };
  return [{ type: 'action.resolved', by: attribute(caller), content, facts: { id, done } }];
}
