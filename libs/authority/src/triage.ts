import { own, THRESHOLD_VARIABLES, type Charter, type Threshold } from '@charter/charter';
import { toDollars, type Ground } from '@charter/contracts';
import { compileCondition, matches, type Condition, type Verdict } from '@charter/permissions';
import type { Case } from './assess.ts';

const conditions = new WeakMap<Threshold, Condition>();

/** A condition that cannot be evaluated is met. */
function isMet(threshold: Threshold, { permission, args, price }: Case): boolean {
  if (!threshold.patterns.some((pattern) => matches(pattern, permission))) return false;
  if (threshold.when === undefined) return true;
  let condition = conditions.get(threshold);
  if (!condition)
    conditions.set(threshold, (condition = compileCondition(threshold.when, THRESHOLD_VARIABLES)));
  return condition({ args, price: toDollars(price) }) !== false;
}

/** Every reason to take a call off the fast path. */
export function groundsOf(charter: Charter, workspace: string, verdict: Verdict, call: Case): Ground[] {
  const grounds = verdict.unless.map(({ id, unless = '' }): Ground => ({ id, kind: 'unless', text: unless }));
  for (const threshold of own(charter.workspaces, workspace)?.thresholds ?? []) {
    if (isMet(threshold, call)) grounds.push({ id: threshold.id, kind: 'threshold', text: threshold.text });
  }
  return grounds;
}

/** With no model for one of its roles there is no dialectic, and a person judges instead. */
export function canDeliberate({ models }: Charter): boolean {
  return !!(models.planner && models.critic && models.adjudicator);
}

export function describeGround({ id, kind, text }: Ground): string {
  if (kind === 'unless') return `It is allowed unless ${text}`;
  return kind === 'heuristic' ? `It matches the heuristic ${id}` : `It meets the risk threshold ${text}`;
}
