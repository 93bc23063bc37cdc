import { hash, randomBytes } from 'node:crypto';
import type { Credential } from './messages/policy.ts';

const SESSION_TOKEN = /^chs_([\da-z_]{1,64})\.[\w-]+$/;

function secret(): string {
  return randomBytes(32).toString('base64url');
}

export function newMemberToken(): string {
  return `chm_${secret()}`;
}

/** Names its session, so that policy knows which stream holds its hash. */
export function newSessionToken(session: string): string {
  return `chs_${session.slice('ses_'.length)}.${secret()}`;
}

/** Tokens are 256 random bits, so a plain hash is as hard to reverse as the token is to guess. */
export function hashToken(token: string): string {
  return hash('sha256', token, 'base64url');
}

export function credentialOf(token: string): Credential {
  const session = SESSION_TOKEN.exec(token)?.[1];
  const hashed = hashToken(token);
  return session
    ? { kind: 'session', session: `ses_${session}`, hash: hashed }
    : { kind: 'token', hash: hashed };
}
