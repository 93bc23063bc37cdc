import type { Page, Position, StoredRecord } from '../store.ts';
import { PAGE_BYTES } from './sizes.ts';

/** A record as both SQL stores select it. */
export type Row = [
  position: number,
  stream: string,
  revision: number,
  id: string,
  type: string,
  hash: string,
  data: string,
  content: Buffer | null,
  ...rest: unknown[],
];

export const FACT_COLUMNS = 'position, stream, revision, id, type, hash, data';

export function toRecord([, stream, revision, id, type, hash, data, content]: Row): StoredRecord {
  const record: StoredRecord = { stream, revision, id, type, data, hash };
  if (content) record.content = content;
  return record;
}

/**
 * Positions in the SQL stores count from 1 without gaps, so a page looks at exactly the positions up to
 * `after + limit`, unless `bytes` cut it short.
 */
export function toPage(
  rows: Row[],
  { after, limit, head, bytes }: { after: Position; limit: number; head: number; bytes: number },
): Page<StoredRecord> {
  const cutAt = bytes >= PAGE_BYTES ? rows.at(-1)?.[0] : undefined;
  const reached = cutAt ?? Math.min(head, Number(after) + limit);
  return {
    items: rows.map(toRecord),
    position: reached > Number(after) ? String(reached) : after,
    more: reached < head,
  };
}
