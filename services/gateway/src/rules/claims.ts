import type { Charter, Oidc } from '@charter/charter';
import { Problem, type Credential } from '@charter/contracts';
import type { JWTPayload } from 'jose';

/** What the charter requires of a token, and who holds it if it passes. */
export interface Expectation {
  issuer: string;
  audience: string;
  jwksUrl?: string;
  credential(verified: JWTPayload): Credential;
}

export function refused(why: string): Problem {
  return new Problem('unauthenticated', `This token was refused: ${why}.`);
}

function personOf({ nameClaim, groupsClaim }: Oidc, claims: JWTPayload): Credential {
  const name = claims[nameClaim];
  // A look-alike such as the Kelvin sign would turn into someone else's name in lower case.
  if (typeof name !== 'string' || !/^[^\p{C}\p{Z}]{1,200}$/u.test(name) || name !== name.normalize('NFKC'))
    throw refused(
      `its "${nameClaim}" claim holds no usable name. Check name_claim, and the provider's scopes`,
    );
  if (nameClaim === 'email' && claims.email_verified !== true && claims.email_verified !== 'true')
    throw refused('the identity provider has not verified its email address');
  const groups = [claims[groupsClaim]].flat().filter((group) => typeof group === 'string');
  return { kind: 'person', name, groups, issuedAt: Math.floor(claims.iat! * 1000) };
}

/** Chooses by claims that are not verified yet, so the token still has to pass what is chosen. */
export function expectationFor({ oidc, workloads }: Charter, { iss, sub, aud }: JWTPayload): Expectation {
  const ofIssuer = Object.entries(workloads).filter(([, { issuer }]) => issuer === iss);
  const ofSubject = ofIssuer.filter(([, { subject }]) => subject === sub);
  const match = ofSubject.find(([, { audience }]) => [aud].flat().includes(audience)) ?? ofSubject[0];
  if (match) return { ...match[1], credential: () => ({ kind: 'workload', name: match[0] }) };
  if (oidc && oidc.issuer === iss) return { ...oidc, credential: (verified) => personOf(oidc, verified) };
  throw refused(
    ofIssuer.length > 0
      ? 'the charter has no workload with its subject'
      : 'the charter names its issuer under neither identity.oidc nor workloads',
  );
}
