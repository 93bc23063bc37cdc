import type { KeyObject } from 'node:crypto';
import type { SigningKey } from '@charter/contracts';
import { isSignedBy, trustedKeys, type Signed, type Signing } from './keys.ts';
import type { TreeHead } from './paths.ts';
import { insist } from './unsound.ts';

/** What the log's first `size` events were. */
export interface Checkpoint extends TreeHead {
  kind: 'checkpoint';
  at: string;
  /** Every key that has signed for this log, oldest first. */
  keys: SigningKey[];
  /** It ends an export that was made without content. */
  withheld?: true;
}

/** The part of the log that an export is for: the events from `first` up to `end`. */
export interface Period {
  kind: 'period';
  since?: string;
  until?: string;
  first: number;
  end: number;
}

export function signStatement(signing: Signing, statement: Checkpoint | Period): Signed {
  return signing.sign(JSON.stringify(statement));
}

/** What a statement says. Nothing in it can be believed until `checkSigned` has passed. */
export function readStatement<Statement extends Checkpoint | Period>(
  signed: Signed,
  kind: Statement['kind'],
): Statement {
  const statement = JSON.parse(signed.statement) as Statement;
  insist(statement.kind === kind, `It is not a ${kind}.`);
  return statement;
}

export function checkSigned(signed: Signed, trusted: ReadonlyMap<string, KeyObject>, what: string): void {
  const key = trusted.get(signed.key);
  insist(key, `${what} is signed by ${signed.key}, which is not your key, nor one before or after it.`);
  insist(isSignedBy(key, signed.statement, signed.signature), `${what} does not match its signature.`);
}

export interface Opened {
  checkpoint: Checkpoint;
  trusted: Map<string, KeyObject>;
}

export function openCheckpoint(signed: Signed, given: readonly KeyObject[], what = 'The checkpoint'): Opened {
  const checkpoint = readStatement<Checkpoint>(signed, 'checkpoint');
  const trusted = trustedKeys(given, checkpoint.keys);
  checkSigned(signed, trusted, what);
  return { checkpoint, trusted };
}
