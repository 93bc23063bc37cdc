import { derivedFrom, Problem } from '@charter/contracts';
import type { Position } from '@charter/event-log';

/** How far an export has got, and what it is of. Any replica can go on from it. */
export interface Cursor {
  position: Position;
  index: number;
  /** Where the export ends. */
  size: number;
  content: boolean;
  period?: { first: number; end: number };
  /** The size of an earlier checkpoint. No skipped run crosses it, so its root can be worked out. */
  earlier?: number;
}

export function writeCursor(cursor: Cursor, store: string): string {
  const text = Buffer.from(JSON.stringify(cursor)).toString('base64url');
  return `${text}.${derivedFrom(12, store, text)}`;
}

export function readCursor(given: string, store: string): Cursor {
  const [text = '', checksum] = given.split('.');
  if (checksum !== derivedFrom(12, store, text)) {
    throw new Problem(
      'invalid',
      'The cursor is not the `next` of an earlier page of this log. Export again.',
    );
  }
  return JSON.parse(Buffer.from(text, 'base64url').toString()) as Cursor;
}
