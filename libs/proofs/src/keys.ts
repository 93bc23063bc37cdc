import { createPublicKey, hash, verify, type KeyObject } from 'node:crypto';
import type { SignedGrant, SigningKey } from '@charter/contracts';

/** A JSON statement with a signature over its bytes. Every kind but a grant names itself in `kind`. */
export type Signed = SignedGrant;

export interface Signing {
  readonly keyId: string;
  readonly publicKey: string;
  sign(statement: string): Signed;
}

export const PEM = /-----BEGIN [A-Z ]+-----[^-]+-----END [A-Z ]+-----/g;

export function keyIdOf(publicKey: KeyObject): string {
  return hash('sha256', publicKey.export({ type: 'spki', format: 'der' })).slice(0, 16);
}

export function isSignedBy(publicKey: KeyObject, statement: string, signature: string): boolean {
  const bytes = Buffer.from(signature, 'base64url');
  return bytes.toString('base64url') === signature && verify(null, Buffer.from(statement), publicKey, bytes);
}

function successionOf(previous: string, next: string): string {
  return JSON.stringify({ kind: 'succession', previous, next });
}

/** Both keys sign the succession, so that whoever trusts either one can trust the other. */
export function introduce(next: Signing, previous?: Signing): SigningKey {
  const introduced = { key: next.keyId, publicKey: next.publicKey };
  if (!previous) return introduced;
  const statement = successionOf(previous.publicKey, next.publicKey);
  const [endorsement, acceptance] = [previous.sign(statement).signature, next.sign(statement).signature];
  return { ...introduced, follows: { key: previous.keyId, endorsement, acceptance } };
}

function isSuccession(previous: SigningKey, { publicKey, follows }: SigningKey): boolean {
  const statement = successionOf(previous.publicKey, publicKey);
  return (
    follows?.key === previous.key &&
    isSignedBy(createPublicKey(previous.publicKey), statement, follows.endorsement) &&
    isSignedBy(createPublicKey(publicKey), statement, follows.acceptance)
  );
}

/** The given keys, and those that successions join to one of them in either direction. By id. */
export function trustedKeys(
  given: readonly KeyObject[],
  claimed: readonly SigningKey[],
): Map<string, KeyObject> {
  const links = claimed.flatMap((next) => {
    const previous = claimed.find(({ key }) => key === next.follows?.key);
    return previous && isSuccession(previous, next)
      ? [[previous, next].map(({ publicKey }) => createPublicKey(publicKey))]
      : [];
  });
  const trusted = new Map(given.map((key) => [keyIdOf(key), key]));
  // A map's iterator also visits what is added meanwhile. Keys are compared whole, as ids are short.
  for (const key of trusted.values()) {
    for (const joined of links.filter((link) => link.some((one) => one.equals(key))).flat()) {
      if (!trusted.has(keyIdOf(joined))) trusted.set(keyIdOf(joined), joined);
    }
  }
  return trusted;
}
