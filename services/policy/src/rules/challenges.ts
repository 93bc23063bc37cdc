import {
  approversOf,
  assess,
  bySession,
  doubtAbout,
  lapseOf,
  lineage,
  pauseOf,
  remainingBudget,
  rootFacts,
  ruleOn,
  stalenessOf,
  versionOf,
  type OpenAction,
} from '@charter/authority';
import {
  asKind,
  byService,
  RULING_GRACE,
  type Allowance,
  type Authorised,
  type Draft,
  type Finding,
  type Grant,
  type Micros,
  type Ruling,
} from '@charter/contracts';
import { lapsed, termsOf } from './approvals.ts';
import { isCovered, type Limits, type Setting, type Uncounted } from './calls.ts';
import { grantId } from './grants.ts';

type Args = Record<string, unknown>;

const WHY_REFERRED: Record<Exclude<Finding, 'proceed'>, string> = {
  stop: 'The dialectic advises against it.',
  unsure: 'The dialectic could not clear it.',
  failed: 'The dialectic reached no ruling.',
};
const CHARTER_CHANGED = 'The charter changed after the dialectic took it up.';
const TOO_LATE = 'No ruling came in time.';

function referred(
  { tree }: Setting,
  { call, proposal }: OpenAction,
  why: string,
  { opinion, ...changed }: Partial<Draft<'challenge.referred'>['facts']> & Pick<Ruling, 'opinion'> = {},
): Draft {
  const { approvers, expiresAt, reason } = proposal!;
  return {
    type: 'challenge.referred',
    by: byService('policy', rootFacts(tree).workspace),
    facts: { about: call.id, reason: `${reason} ${why}`, approvers, expiresAt, ...changed },
    content: opinion && { details: opinion },
  };
}

function isLate({ now }: Setting, { state, challenge }: OpenAction): boolean {
  return state === 'pending' && !!challenge && now >= challenge.deadline + RULING_GRACE;
}

export function decideOverdue(setting: Setting, action: OpenAction): Draft[] {
  return isLate(setting, action) ? [referred(setting, action, TOO_LATE)] : [];
}

/**
 * Evaluates a recommendation. It clears the grounds that policy itself recorded and nothing else, and only where
 * the written rules would then let the call run unasked.
 */
export function decideRuling(setting: Setting, ruling: Ruling, args: Args | undefined): Draft[] {
  const { tree, control, signing, now } = setting;
  const { id: about, finding, opinion } = ruling;
  const action = tree.actions.get(about);
  if (action?.state !== 'pending' || !action.challenge) return [];
  const staleness = stalenessOf(setting, action, args);
  if (staleness || !args) return [lapsed(setting, about, staleness ?? '')];

  const refer = (why: string): Draft[] => [referred(setting, action, why, { finding, opinion })];
  const charter = versionOf(control);
  if (finding !== 'proceed') return refer(WHY_REFERRED[finding]);
  if (isLate(setting, action)) return refer(TOO_LATE);
  if (ruling.charter !== charter) return refer(CHARTER_CHANGED);
  const { session, permission } = action.call;
  const doubt = doubtAbout(tree, permission, action.repeat.digest);
  if (doubt) return refer(doubt);
  const { workspace } = rootFacts(tree);
  const { grounds } = action.challenge;
  const verdict = assess(control, workspace, lineage(tree, session), {
    ...action.call,
    args,
    now,
    cleared: grounds,
  });
  if (verdict.decision !== 'auto') return refer(verdict.reason);

  const deliberation = asKind('dlb', about);
  const grant: Grant = {
    id: grantId(session, deliberation),
    workspace,
    session,
    ...termsOf(action),
    charter,
    approval: { id: deliberation, by: 'service:dialectic' },
  };
  const facts = {
    about,
    deliberation,
    grounds,
    grant: grant.id,
    charter,
    signed: signing.sign(JSON.stringify(grant)),
  };
  return [{ type: 'challenge.cleared', by: byService('policy', workspace), causes: [deliberation], facts }];
}

/**
 * Judges a cleared call again as it is claimed. Unlike a person's approval, a ruling does not lift a limit.
 * Gives what its authorisation should record, or else what to record in place of a claim.
 */
export function recheckCleared(
  setting: Setting,
  action: OpenAction,
  args: Args,
  counted: Limits | undefined,
): Pick<Authorised, 'ruling' | 'limits' | 'attention'> | { instead: Draft } | Uncounted {
  const { tree, control, now } = setting;
  const { call, ruling } = action;
  const refer = (why: string, changed = {}): { instead: Draft } => ({
    instead: referred(setting, action, why, { finding: 'proceed', ...changed }),
  });
  if (ruling?.charter !== versionOf(control)) return refer(CHARTER_CHANGED);
  const judged = (extra: object): ReturnType<typeof ruleOn> =>
    ruleOn(control, rootFacts(tree).workspace, lineage(tree, call.session), { ...call, args, now, ...extra });
  const { decision, reason, limits, attention } = judged({ cleared: ruling.grounds });
  if (decision !== 'auto') return refer(reason);
  if (limits.length > 0 && !counted) return { answer: 'uncounted', limits };
  if (isCovered(limits, counted ?? [])) {
    return {
      ruling: { deliberation: ruling.deliberation, grounds: ruling.grounds },
      limits: limits.length > 0 ? limits.map(({ limit }) => limit.id) : undefined,
      attention: attention === 'silent' ? undefined : attention,
    };
  }
  const approvers = approversOf(tree, judged({ overLimit: true }).approvers);
  const why = judged({ cleared: ruling.grounds, overLimit: true }).reason;
  return refer(`The dialectic cleared it. ${why}`, { approvers, overLimit: true });
}

/** A session that has closed has no budget left to charge. */
export function decideCharge({ tree }: Setting, session: string, charge: string, cost: Micros): Draft[] {
  if (cost <= 0 || !tree.sessions.has(session)) return [];
  return [{ type: 'tokens.charged', by: bySession(tree, session), facts: { session, charge, cost } }];
}

export function allowanceOf({ tree, control }: Setting, session: string): Allowance {
  const line = lineage(tree, session);
  if (line.length === 0) return { left: 0, stopped: 'The session is over.' };
  const lapse = lapseOf(control, tree, line);
  const left = remainingBudget(line);
  return {
    left: left === Infinity ? null : left,
    started: line.at(-1)!.revision,
    stopped: lapse ? `The session is over: ${lapse}.` : pauseOf(control, rootFacts(tree).workspace, line),
  };
}
