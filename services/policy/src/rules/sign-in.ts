import type { Control } from '@charter/authority';
import { attribute, ORG, Problem, type Draft, type MemberCaller } from '@charter/contracts';

const LINK_LASTS = 10 * 60_000;
const BROWSER_LASTS = 12 * 3_600_000;

interface NewToken {
  token: string;
  hash: string;
}

/** A link, and the browser that it signs in, end when the token that asked for it does. */
export function decideLink(
  control: Control,
  caller: MemberCaller,
  link: NewToken,
  now: number,
): Draft<'token.created'> {
  // Otherwise a browser could keep itself signed in for good, long after the identity provider has let the person go.
  if (control.tokens.values().some(({ id, use }) => id === caller.token && use))
    throw new Problem('forbidden', 'A browser cannot sign another one in. Run `charter console`.');
  const facts = {
    ...link,
    member: caller.name,
    use: 'link',
    parent: caller.token,
    expiresAt: now + LINK_LASTS,
  } as const;
  return { type: 'token.created', by: attribute(caller, ORG), facts };
}

export function decideRedemption(
  control: Control,
  linkHash: string,
  browser: NewToken,
  now: number,
): Draft<'token.created'> {
  const link = control.tokens.get(linkHash);
  if (link?.use !== 'link' || now >= (link.expiresAt ?? 0))
    throw new Problem(
      'unauthenticated',
      'This link has been used or has expired. Run `charter console` for a new one.',
    );
  const { id: replaces, member, parent } = link;
  return {
    type: 'token.created',
    by: { workspace: ORG, principal: `member:${member}`, actor: `member:${member}` },
    facts: { ...browser, member, use: 'browser', parent, replaces, expiresAt: now + BROWSER_LASTS },
  };
}
