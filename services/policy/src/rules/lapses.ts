import {
  expiryOf,
  lapseOf,
  lineage,
  requestStalenessOf,
  rootFacts,
  versionOf,
  type OpenAction,
} from '@charter/authority';
import { byService, type Draft } from '@charter/contracts';
import { lapsed } from './approvals.ts';
import type { Setting } from './calls.ts';
import { decideOverdue } from './challenges.ts';
import { predatesRestore } from './recovery.ts';

/** Keeps one append small. What is left over is still due, so the next sweep records it. */
const MOST_AT_ONCE = 2_000;

function isWaiting({ state }: OpenAction): boolean {
  return state === 'pending' || state === 'approved';
}

/**
 * Records what time and the control stream have already ended. No decision waits for this: each checks the same
 * conditions itself. Claims made before `deadBefore` belonged to a process that is gone.
 */
export function decideLapses(setting: Setting, deadBefore = -Infinity): Draft[] {
  const { tree, control, now } = setting;
  const root = rootFacts(tree);
  const by = byService('policy', root.workspace);
  const drafts: Draft[] = [];

  for (const { id: session, state, expiresAt } of tree.sessions.values()) {
    const why = state === 'ended' ? undefined : lapseOf(control, tree, lineage(tree, session));
    if (why) drafts.push({ type: 'session.ended', by, facts: { session, why } });
    else if (state === 'live' && now >= expiresAt)
      drafts.push({ type: 'session.timed-out', by, facts: { session } });
  }

  const restored = predatesRestore(setting);
  for (const [id, action] of tree.actions) {
    const { state, claim } = action;
    const lost = (reason: string): number =>
      drafts.push({ type: 'action.lost', by, content: { reason }, facts: { id } });
    if (state === 'unknown') continue;
    if (restored) lost('Charter was restored from a backup in which this action was still open.');
    else if (claim && (now >= claim.deadline || claim.at < deadBefore))
      lost('The gateway stopped before it recorded an outcome.');
    else if (isWaiting(action)) {
      const expiry = expiryOf(setting, action);
      drafts.push(...(expiry ? [lapsed(setting, id, expiry)] : decideOverdue(setting, action)));
    }
  }

  for (const request of tree.requests.values()) {
    const staleness = requestStalenessOf(setting, request);
    if (staleness) drafts.push(lapsed(setting, request.id, staleness));
  }
  return drafts.slice(0, MOST_AT_ONCE);
}

/** Waiting actions that were proposed under an earlier charter. Judging them again takes their arguments. */
export function outdatedActions({ tree, control }: Setting): OpenAction[] {
  return [...tree.actions.values()].filter(
    (action) => isWaiting(action) && action.proposal?.charter !== versionOf(control),
  );
}
