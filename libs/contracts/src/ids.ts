import { hash, randomInt } from 'node:crypto';

function randomText(length: number): string {
  return randomInt(36 ** length)
    .toString(36)
    .padStart(length, '0');
}

/** Sorts by time, which keeps index writes close together. */
function timeOrdered(): string {
  return Date.now().toString(36) + randomText(6);
}

/** When an id from `newId` or `newIdUnder` was made. */
export function timeOf(id: string): number {
  return parseInt(id.slice(id.lastIndexOf('_') + 1, -6), 36);
}

/** An id such as `tok_m5x2k9a1f3hq7z`. */
export function newId(kind: string): string {
  return `${kind}_${timeOrdered()}`;
}

/** The same cause always gives the same text, so a record whose id holds it is made once. */
export function derivedFrom(length: number, ...cause: unknown[]): string {
  return hash('sha256', JSON.stringify(cause), 'hex').slice(0, length);
}

export function newRootSessionId(): string {
  return `ses_${randomText(6)}${randomText(6)}`;
}

/** Everything under a root session carries that root in its id, so any replica finds its stream unaided. */
export function newIdUnder(relative: string, kind: string): string {
  return `${kind}_${rootOf(relative)}_${timeOrdered()}`;
}

export function kindOf(id: string): string {
  return id.split('_', 1)[0] ?? '';
}

export function rootOf(id: string): string {
  return id.split('_', 2)[1] ?? '';
}

/** The id of another kind of record about the same thing, such as an action's approval. */
export function asKind(kind: string, id: string): string {
  return kind + id.slice(id.indexOf('_'));
}

export const CONTROL_STREAM = 'control';

export function sessionStreamOf(id: string): string {
  return `session-${rootOf(id)}`;
}

export function signalStreamOf(id: string): string {
  return `signal-${id}`;
}
