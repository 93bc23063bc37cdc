import { rootFacts, type Control } from '@charter/authority';
import { own } from '@charter/charter';
import { byService, hashToken, newId, ORG, Problem, type Draft } from '@charter/contracts';
import type { Setting } from './calls.ts';

const BY = byService('policy', ORG);

/** A token that the operator of the stores gives out, with no token of their own to show. */
export function operatorToken(member: string, token: string): Draft {
  return { type: 'token.created', by: BY, facts: { token: newId('tok'), member, hash: hashToken(token) } };
}

/** Pauses every workspace and ends every session and token, since a backup cannot know which were revoked. */
export function decideRestore({ charter }: Control, token: string): Draft[] {
  return [{ type: 'system.restored', by: BY, facts: {} }, operatorToken(charter.owner, token)];
}

export function predatesRestore({ control, tree }: Setting): boolean {
  return (control.restored?.revision ?? -1) > rootFacts(tree).control;
}

/** A lost token may be in anyone's hands, so the new one replaces all that the executive had. */
export function decideRecovery({ charter, tokens }: Control, member: string, token: string): Draft[] {
  if (own(charter.members, member)?.tier !== 'executive') {
    const executives = Object.keys(charter.members).filter(
      (name) => charter.members[name]?.tier === 'executive',
    );
    throw new Problem(
      'not-found',
      `${member} is not an executive. The executives are: ${executives.join(', ')}.`,
    );
  }
  const lost = [...tokens.values()].filter((one) => one.member === member);
  return [
    ...lost.map(({ id }): Draft => ({ type: 'token.revoked', by: BY, facts: { token: id } })),
    operatorToken(member, token),
  ];
}
