import { hash } from 'node:crypto';
import { bySession, versionOf, type Control, type Session, type Tree } from '@charter/authority';
import { rootOf, type Draft, type Grant, type SignedGrant } from '@charter/contracts';
import type { Rule } from '@charter/permissions';

/** Ed25519 is deterministic, so rules that sign stay pure. */
export interface Signing {
  readonly keyId: string;
  sign(statement: string): SignedGrant;
}

export function grantId(session: string, ...distinguishing: unknown[]): string {
  return `grt_${rootOf(session)}_${hash('sha256', JSON.stringify([session, ...distinguishing]), 'hex').slice(0, 16)}`;
}

/** The session's grant for a rule. It is signed when first used, and again under each new charter or key. */
export function grantFor(
  tree: Tree,
  control: Control,
  session: Session,
  rule: Rule,
  signing: Signing,
): { id: string; signed: SignedGrant; drafts: Draft[] } {
  const charter = versionOf(control);
  const held = session.grantsUnder === charter ? session.grants.get(rule.id) : undefined;
  if (held?.signed.key === signing.keyId) return { id: held.id, signed: held.signed, drafts: [] };

  const by = bySession(tree, session.id);
  const grant: Grant = {
    id: grantId(session.id, rule.id, charter, signing.keyId),
    workspace: by.workspace,
    session: session.id,
    scope: rule.pattern,
    constraints: { rule: rule.id, when: rule.when, assumes: rule.assumes },
    expiresAt: Math.min(session.expiresAt, rule.expiresAt ?? Infinity),
    charter,
    approval: null,
  };
  const signed = signing.sign(JSON.stringify(grant));
  const facts = { grant: grant.id, session: session.id, rule: rule.id, charter, signed };
  return { id: grant.id, signed, drafts: [{ type: 'grant.issued', by, facts }] };
}
