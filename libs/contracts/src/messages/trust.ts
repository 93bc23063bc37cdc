import type { MemberCaller } from '../caller.ts';
import { message } from '../message.ts';

export interface Distrust {
  workspace: string;
  agent: string;
  rule: string;
  /** The stage that the charter's rules put it down to, if any. */
  stage?: 1 | 2;
  /** The ids of the outcomes. */
  failures: string[];
}

/** Withdraws a rule's waiting promotions, and demotes it. It only narrows, so it needs no person. */
export const distrust = message<Distrust, null>('policy', 'distrust');

/** The charter folder as a proposal would leave it. */
export const preview = message<{ caller: MemberCaller; id: string }, Record<string, string>>(
  'policy',
  'preview',
);
