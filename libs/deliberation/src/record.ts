import {
  attribute,
  Problem,
  toDollars,
  type DeliberationView,
  type Draft,
  type Event,
  type Opinion,
  type SettleRequest,
} from '@charter/contracts';
import { fatesOf, type Spoken } from './procedure.ts';

/** A deliberation's stream, folded. */
export interface Proceedings {
  opened?: Event<'deliberation.opened'>;
  turns: Event<'deliberation.advanced'>[];
  concluded?: Event<'deliberation.concluded'>;
  decided?: Event<'dispute.decided'>;
}

export function evolveProceedings(state: Proceedings, event: Event): Proceedings {
  switch (event.type) {
    case 'deliberation.opened':
      return { ...state, opened: event };
    case 'deliberation.advanced':
      return { ...state, turns: [...state.turns, event] };
    case 'deliberation.concluded':
      return { ...state, concluded: event };
    case 'dispute.decided':
      return { ...state, decided: event };
    default:
      return state;
  }
}

/** Neither a model nor a person has anything left to do for it. */
export function isOver({ concluded, decided }: Proceedings): boolean {
  return !!concluded && (concluded.facts.finding !== 'escalated' || !!decided);
}

/** Approving sides with the first party, and rejecting with the second. */
export function decideDispute(
  { concluded, decided }: Proceedings,
  { caller, id, approve, reason }: SettleRequest,
): { drafts: Draft[]; refusal?: Problem } {
  const parties = concluded?.facts.parties;
  if (!parties || concluded.workspace !== caller.workspace || concluded.facts.finding !== 'escalated')
    return {
      drafts: [],
      refusal: new Problem('not-found', `There is no dispute ${id} that awaits a decision.`),
    };
  if (decided)
    return {
      drafts: [],
      refusal: new Problem('conflict', `${decided.principal} has already decided ${id}.`),
    };
  const by = attribute(caller);
  if (caller.kind !== 'member' || caller.tier !== 'executive') {
    const refusal = new Problem('forbidden', 'Only an executive may decide a dispute.');
    return { drafts: [{ type: 'dispute.refused', by, facts: { id } }], refusal };
  }
  const facts = { id, prevails: parties[approve ? 0 : 1] };
  return { drafts: [{ type: 'dispute.decided', by, facts, content: reason ? { reason } : undefined }] };
}

export function viewOf(
  opened: Event<'deliberation.opened'>,
  { concluded, decided }: Proceedings,
  turns: readonly Spoken[],
  opinion: Opinion | undefined,
): DeliberationView {
  const { id, kind, about } = opened.facts;
  const { finding, prevails, failure, closedBy, cited = [] } = concluded?.facts ?? {};
  return {
    id,
    kind,
    at: new Date(opened.at).toISOString(),
    about,
    finding: decided ? 'decided' : (finding ?? 'deliberating'),
    prevails: decided?.facts.prevails ?? prevails,
    decidedBy: decided?.principal,
    failure,
    closedBy,
    ruling: opinion?.ruling,
    objections: opinion?.objections ?? [],
    dissent: opinion?.dissent ?? [],
    fates: fatesOf(turns),
    cited,
    cost: toDollars(turns.reduce((sum, { cost }) => sum + cost, 0)),
    turns: turns.map(({ speaker, party, round, model, points }) => ({
      speaker,
      party,
      round,
      model,
      points,
    })),
  };
}
