export { commandPermission, HARNESS, spellCommand } from './command.ts';
export { compileCondition, compileValue, type Condition, type Formula } from './condition.ts';
export { looseningExpiries } from './expiry.ts';
export { held, type Held } from './held.ts';
export { forbids, judge } from './judge.ts';
export { isExact, narrowestOver } from './narrowest.ts';
export {
  covers,
  intersect,
  join,
  matches,
  overlaps,
  parsePattern,
  parsePermission,
  split,
  type Parts,
} from './pattern.ts';
export { compileFilter, compileProfile, type Filter, type Link, type Profile } from './profile.ts';
export { checkNaming, reach, requestApprovers } from './reach.ts';
export {
  cite,
  DEFAULT_APPROVERS,
  LOUDNESS,
  SEMANTICS,
  type Decision,
  type Limit,
  type Query,
  type Rule,
  type Verdict,
} from './rule.ts';
