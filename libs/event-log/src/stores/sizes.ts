import type { StoredRecord } from '../store.ts';

/** A page of `readAll` ends with the record that takes it to this size. */
export const PAGE_BYTES = 8 * 1024 * 1024;

/** Close enough to bound memory, and free to compute. */
export function sizeOf(record: StoredRecord): number {
  return record.data.length + (record.content?.length ?? 0);
}

export function bytesOf(records: readonly StoredRecord[]): number {
  let bytes = 0;
  for (const record of records) bytes += sizeOf(record);
  return bytes;
}
