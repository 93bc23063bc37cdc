import { own, type Charter } from '@charter/charter';
import type { Demoted, Demotion, Event, Promotion, Stage } from '@charter/contracts';
import type { Rule } from '@charter/permissions';

export function stageOf({ mode, attention = 'silent' }: Rule): Stage {
  if (mode !== 'auto') return 1;
  return attention === 'silent' ? 3 : 2;
}

export function rulesOf(charter: Charter, workspace: string, agent: string): Rule[] {
  return own(own(charter.workspaces, workspace)?.agents ?? {}, agent)?.rules ?? [];
}

function withRules(charter: Charter, workspace: string, agent: string, rules: Rule[]): Charter {
  const place = charter.workspaces[workspace]!;
  const agents = { ...place.agents, [agent]: { ...place.agents[agent]!, rules } };
  return { ...charter, workspaces: { ...charter.workspaces, [workspace]: { ...place, agents } } };
}

export function holdsDown({ pattern, earned }: Demotion, rule: Rule): boolean {
  return rule.pattern === pattern && rule.earned === earned && rule.mode !== 'deny';
}

/** The charter as it is enforced. A demoted rule keeps its id, and its text in the folder. */
export function underDemotions(charter: Charter, demotions: readonly Demoted[]): Charter {
  return demotions.reduce((sofar, demotion) => {
    const { workspace, agent, stage } = demotion;
    const rules = rulesOf(sofar, workspace, agent);
    const lowered = rules.map((rule): Rule => {
      if (!holdsDown(demotion, rule) || stageOf(rule) <= stage) return rule;
      const source = `${rule.source}, demoted after a failure`;
      return stage === 1 ? { ...rule, source, mode: 'approve' } : { ...rule, source, attention: 'inform' };
    });
    return lowered.some((rule, at) => rule !== rules[at])
      ? withRules(sofar, workspace, agent, lowered)
      : sofar;
  }, charter);
}

export function demotedBy({ facts, workspace, at }: Event<'trust.demoted'>): Demoted {
  const { agent, pattern, earned, stage } = facts;
  return { workspace, agent, pattern, earned, stage, at };
}

export function isInPlace({ pattern, when }: Promotion, from: Rule): boolean {
  return pattern === from.pattern && when === undefined;
}

/** What a promotion's rule says, but for its id. An added one is not delegatable, and repeats no guard. */
export function promotedRule(promotion: Promotion, from: Rule): Rule {
  const { pattern, when, stage, earned } = promotion;
  const told = from.attention === 'interrupt' ? 'interrupt' : 'inform';
  const raised = { mode: 'auto', attention: stage === 3 ? 'silent' : told, earned } as const;
  if (isInPlace(promotion, from)) return { ...from, ...raised };
  const { approvers, expiresAt } = from;
  return { id: `${from.id} ${pattern}`, pattern, when, delegatable: false, approvers, expiresAt, ...raised };
}

/** For trying promotions out. What takes effect is the edited folder. */
export function underPromotions(charter: Charter, promotions: readonly Promotion[]): Charter {
  return promotions.reduce((sofar, promotion) => {
    const { workspace, agent } = promotion;
    const rules = rulesOf(sofar, workspace, agent).flatMap((rule) => {
      if (rule.id !== promotion.from) return rule;
      return [...(isInPlace(promotion, rule) ? [] : [rule]), promotedRule(promotion, rule)];
    });
    return withRules(sofar, workspace, agent, rules);
  }, charter);
}
