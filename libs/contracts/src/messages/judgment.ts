import type { CaseResult } from '../events/amendments.ts';
import type { Finding, Opinion } from '../events/challenges.ts';
import { rootOf } from '../ids.ts';
import { message } from '../message.ts';
import type { Micros } from '../money.ts';
import type { Settlement } from '../verbs/decisions.ts';
import type { SettleRequest } from './policy.ts';

/** The dialectic stops at a challenge's deadline. Policy allows it this long to say so. */
export const RULING_GRACE = 2_000;

export interface Ruling {
  /** The challenged action. */
  id: string;
  finding: Finding;
  /** The version of the charter that it was reached under. */
  charter: number;
  opinion?: Opinion;
}

/** Hands policy a recommendation. One that nothing is waiting for is ignored. */
export const rule = message<Ruling, null>('policy', 'rule', { route: ({ id }) => rootOf(id) });

export interface Allowance {
  /** What the tightest budget of the session's lineage has left, or null if there is none. */
  left: Micros | null;
  /** Why no more should be spent for it. */
  stopped?: string;
  /** The revision that holds the session's task. */
  started?: number;
}

/** Charges what models have cost to a session's budget, once for each id, and says what may still be spent. */
export const spend = message<{ session: string; charges: { id: string; cost: Micros }[] }, Allowance>(
  'policy',
  'spend',
  { route: ({ session }) => rootOf(session) },
);

/** Whether an amendment still waits for its tests. */
export const untested = message<{ id: string }, boolean>('policy', 'untested');

export const tested = message<{ id: string; cases: CaseResult[] }, null>('policy', 'tested');

/** An executive's decision on a dispute. */
export const settleDispute = message<SettleRequest, Settlement>('dialectic', 'settle');
