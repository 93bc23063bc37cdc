export * from './caller.ts';
export * from './events/index.ts';
export type * from './events/control.ts';
export type * from './events/limits.ts';
export type * from './events/session.ts';
export * from './events/reasoning.ts';
export * from './events/work.ts';
export * as working from './messages/work.ts';
export type * from './messages/work.ts';
export type { ReasoningView } from './verbs/reasoning.ts';
export type { WorkItem, WorkState } from './verbs/work.ts';
export type { DeliberationView } from './verbs/judgment.ts';
export type * from './events/amendments.ts';
export type * from './events/challenges.ts';
export type * from './events/deliberations.ts';
export * as judgment from './messages/judgment.ts';
export { RULING_GRACE, type Allowance, type Ruling } from './messages/judgment.ts';
export * as policy from './messages/policy.ts';
export type * from './messages/policy.ts';
export { CLAIM_GRACE } from './messages/policy.ts';
export { erasedBy, ERASING } from './events/erasure.ts';
export * from './messages/audit.ts';
export * from './grant.ts';
export * from './ids.ts';
export * from './limits.ts';
export * from './message.ts';
export * from './money.ts';
export * from './problem.ts';
export * as verbs from './verbs/index.ts';
export {
  ACTION_STATES,
  ACTION_TYPES,
  hasEnded,
  isWaitOver,
  httpStatusOf,
  type ActionState,
  type ActionView,
  type RecordedAction,
} from './verbs/actions.ts';
export type { GraphEdge, GraphNode, QueueItem, QueueKind, Settlement } from './verbs/decisions.ts';
export type { Drift, DriftChange } from './verbs/constitution.ts';
export type { HeldPermission, WorkBrief } from './verbs/sessions.ts';
export type { InputOf, OutputOf, Verb, VerbRequest } from './verbs/verb.ts';
export * from './tokens.ts';
export { HARNESS_VERBS, type Need } from './verbs/harness.ts';
export type * from './events/memory.ts';
export * as remembering from './messages/memory.ts';
export * from './messages/rebuild.ts';
export * from './moment.ts';
export type { MemoryView } from './verbs/memory.ts';
export { waitingItems } from './messages/queue.ts';
export type * from './events/learning.ts';
export * as learning from './messages/learning.ts';
export type * from './messages/learning.ts';
export type { Backtest, Critique, ExperimentView, PostMortemReport } from './verbs/learning.ts';
export type { Counts } from './verbs/statistics.ts';
export type * from './events/trust.ts';
export * as trust from './messages/trust.ts';
export type { Plan, Rung } from './verbs/trust.ts';
export type * from './events/runs.ts';
export * as running from './messages/runs.ts';
export type { RunStanding } from './messages/runs.ts';
export type { RunEntry, RunView } from './verbs/runs.ts';
