import {
  lineage,
  rootFacts,
  ruleOn,
  rulesOf,
  stageOf,
  underPromotions,
  type Control,
  type OpenAction,
  type Standpoint,
} from '@charter/authority';
import {
  byService,
  derivedFrom,
  mayDecide,
  Problem,
  type Draft,
  type MemberCaller,
  type Promotion,
  type ProposeRequest,
  type trust,
} from '@charter/contracts';
import { isExact, join, split } from '@charter/permissions';

/** A failure ends the clean record that a waiting promotion rests on, and may demote the rule. */
export function decideDistrust(control: Control, distrust: trust.Distrust): Draft[] {
  const { workspace, agent, stage, failures: causes } = distrust;
  const by = byService('post-mortem', workspace);
  const drafts: Draft[] = [];
  for (const { id, kind, change } of control.proposals.values()) {
    if (
      kind === 'charter' &&
      change.edits.some((edit) => edit.op === 'promote' && edit.from === distrust.rule)
    )
      drafts.push({ type: 'proposal.settled', by, causes, facts: { id, state: 'withdrawn' } });
  }
  const rule = rulesOf(control.charter, workspace, agent).find(({ id }) => id === distrust.rule);
  if (!rule || !stage || stageOf(rule) <= stage) return drafts;
  const { pattern, earned } = rule;
  const facts = {
    id: `dem_${derivedFrom(20, rule.id, stage)}`,
    rule: rule.id,
    agent,
    pattern,
    earned,
    stage,
  };
  return [...drafts, { type: 'trust.demoted', by, causes, facts }];
}

/** "Always allow": a proposal for the one permission that a waiting call needs. */
export function alwaysAllowing(
  { tree, control, now }: Standpoint,
  caller: MemberCaller,
  { call, proposal }: OpenAction,
  args: Record<string, unknown>,
): { request: ProposeRequest; promotion: Promotion } {
  if (!mayDecide(caller, proposal!.approvers) && caller.tier !== 'executive')
    throw new Problem('forbidden', 'Only someone who may decide this call may propose to always allow it.');
  if (!isExact(call.permission))
    throw new Problem(
      'invalid',
      `No rule can name exactly ${JSON.stringify(call.permission)}: a pattern reads * as a wildcard, and holds no control character or outer space. Approve this call alone.`,
    );
  const { workspace } = rootFacts(tree);
  const line = lineage(tree, call.session);
  const { agent } = line.at(-1)!;
  const pattern = join(split(call.permission));
  const promotion: Promotion = {
    op: 'promote',
    workspace,
    agent,
    from: proposal!.rule ?? '',
    pattern,
    stage: 2,
  };
  const known = rulesOf(control.charter, workspace, agent).some(({ id }) => id === promotion.from);
  const charter = known ? underPromotions(control.charter, [promotion]) : control.charter;
  const facts = { ...call, args, now, overLimit: proposal!.overLimit };
  const { decision, reason } = ruleOn({ ...control, charter }, workspace, line, facts);
  if (!known || decision !== 'auto')
    throw new Problem(
      'conflict',
      `A rule that gives ${agent} ${pattern} would not let this call run. ${reason}`,
    );
  const request: ProposeRequest = {
    kind: 'charter',
    change: { edits: [promotion] },
    workspace,
    author: caller,
    topic: `always ${call.id}`,
    summary: `Always allow ${agent} ${pattern}`,
    causes: [call.id],
    details: { agent, permission: pattern, stage: promotion.stage },
  };
  return { request, promotion };
}
