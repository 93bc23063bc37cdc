import { createHash, hash } from 'node:crypto';
import type { Signed } from './keys.ts';
import type { Hash } from './merkle.ts';
import { insist } from './unsound.ts';

/** One event as an outsider gets it. */
export interface Disclosure {
  /** Its place in the log, from 0. */
  index: number;
  hash: Hash;
  /** The event's JSON, exactly as it was hashed. */
  data: string;
  content?: { salt: string; json: string } | 'erased' | 'withheld';
}

/** The lines of an export that are not events. */
export type Marker =
  | { period: Signed }
  /** Stands for `2 ** level` events, from `index` on, that a period's export leaves out. */
  | { skipped: { index: number; level: number; hash: Hash } }
  | { checkpoint: Signed };

export function lineOf({ index, hash: digest, data, content }: Disclosure): string {
  const rest =
    typeof content === 'object'
      ? `${SALT}${content.salt}","content":${content.json}`
      : content && `,"${content}":true`;
  return `{"index":${index},"hash":"${digest}","event":${data}${rest ?? ''}}`;
}

const OPENING = /^\{"index":(0|[1-9]\d{0,14}),"hash":"([\w-]{43})","event":/;
const SALT = ',"salt":"';
const SALTED = /,"salt":"([\w-]{21}[AQgw])","content":/y;
const ABSENCES = [
  ['}}', undefined],
  ['},"erased":true}', 'erased'],
  ['},"withheld":true}', 'withheld'],
] as const;

export function isEventLine(line: string): boolean {
  return line.startsWith('{"index":');
}

/**
 * Cuts a line into the very bytes that were hashed, and checks the event's. Each other byte has one allowed
 * value, so there is nowhere to put anything that a reader would see and the hashes would not.
 */
export function readLine(line: string): Disclosure {
  const opening = OPENING.exec(line);
  insist(opening, NOT_AS_WRITTEN);
  const [{ length: start }, index, stated] = opening;
  const cut = (end: number, content: Disclosure['content']): Disclosure | undefined => {
    const data = line.slice(start, end);
    const digest = hash('sha256', data, 'base64url');
    return digest === stated ? { index: Number(index), hash: digest, data, content } : undefined;
  };
  const cutAtSalt = (end: number): Disclosure | undefined => {
    SALTED.lastIndex = end;
    const salt = end > 0 && line.endsWith('}') ? SALTED.exec(line)?.[1] : undefined;
    return salt ? cut(end, { salt, json: line.slice(SALTED.lastIndex, -1) }) : undefined;
  };
  const cutAtEnd = (): Disclosure | undefined => {
    const absence = ABSENCES.find(([ending]) => line.endsWith(ending));
    return absence && cut(line.length - absence[0].length + 1, absence[1]);
  };
  const disclosure =
    cutAtSalt(line.indexOf(SALT, start)) ?? cutAtEnd() ?? cutAtSalt(endOf(line, start, stated));
  insist(disclosure, 'The event does not match its hash: the line was edited.');
  return disclosure;
}

/** For an event that itself has a member named `salt`. */
function endOf(line: string, start: number, stated: string | undefined): number {
  const digest = createHash('sha256');
  for (let from = start, at; (at = line.indexOf(SALT, from + 1)) > 0; from = at) {
    if (digest.update(line.slice(from, at)).copy().digest('base64url') === stated) return at;
  }
  return -1;
}

const NOT_AS_WRITTEN =
  'The line is not as `charter audit export` writes it. Hashes cover the exact text, so it must not be reformatted.';

export function markerLine(marker: Marker): string {
  if ('skipped' in marker) {
    const { index, level, hash: digest } = marker.skipped;
    return JSON.stringify({ skipped: { index, level, hash: digest } });
  }
  const [name, { statement, key, signature }] =
    'period' in marker ? ['period', marker.period] : ['checkpoint', marker.checkpoint];
  return JSON.stringify({ [name]: { statement, key, signature } });
}

export function readMarker(line: string): Marker {
  insist(/^\{"(period|skipped|checkpoint)":\{"/.test(line), NOT_AS_WRITTEN);
  const marker = JSON.parse(line) as Marker;
  insist(markerLine(marker) === line, NOT_AS_WRITTEN);
  return marker;
}

let scratch = Buffer.alloc(0);

/** What an event's `sealed.digest` must be for this content. */
export function commitmentTo({ salt, json }: { salt: string; json: string }): Hash {
  const most = 16 + json.length * 3;
  if (scratch.length < most) scratch = Buffer.alloc(most);
  scratch.write(salt, 'base64url');
  return hash('sha256', scratch.subarray(0, 16 + scratch.write(json, 16)), 'base64url');
}
