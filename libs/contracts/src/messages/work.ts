import type { Caller, MemberCaller, WorkloadCaller } from '../caller.ts';
import type { Authority } from '../events/session.ts';
import { rootOf } from '../ids.ts';
import { message } from '../message.ts';
import type { WorkBrief } from '../verbs/sessions.ts';

export interface Started {
  id: string;
  token: string;
  expires: string;
}

export interface TakeRequest {
  workspace: string;
  work: string;
  /** Left out, the trigger is the principal, and its own agent runs. */
  taker?: { caller: MemberCaller | WorkloadCaller; agent: string; task?: string; run?: boolean };
}

/**
 * Claims a work item and starts its session. It fails with `conflict` if the work is not open, with `too-many` if
 * its trigger has no room, and with `forbidden` during a pause. `work.ready` follows when the last two clear.
 */
export const take = message<TakeRequest, Started>('decision-queue', 'take work', {
  route: ({ work }) => rootOf(work),
});

export interface StartRequest extends Omit<TakeRequest, 'work'> {
  work: WorkBrief;
  task: string;
  /** Left out for suggested work. `values` fill its permission templates. */
  trigger?: { name: string; values: Record<string, unknown> };
}

/** Policy takes the permissions, budget and authority from its own copy of the trigger. */
export const start = message<StartRequest, Started & { authority: Authority }>('policy', 'start work');

/** Ends the session of work that is no longer wanted. */
export const stop = message<{ session: string; why: string }, null>('policy', 'stop work', {
  route: ({ session }) => rootOf(session),
});

/** One time that a belief broke. Policy ignores an episode that it has already heard of. */
export interface Episode {
  workspace: string;
  id: string;
  episode: number;
}

export const breakAssumption = message<Episode, null>('policy', 'break assumption');

export const restoreAssumption = message<Episode & { caller: Caller }, null>('policy', 'restore assumption');
