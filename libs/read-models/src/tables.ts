import { hash } from 'node:crypto';
import { logger } from '@charter/telemetry';
import { COLUMNS, type Rows } from './generated/tables.ts';

export type Table = keyof Rows;
export type Row<T extends Table> = Rows[T];

type Writable<Value> = Value extends Uint8Array ? Uint8Array : Value;
export type Fields<T extends Table> = { [Name in keyof Row<T>]?: Writable<Row<T>[Name]> };

/** A row whose optional columns may be left out. */
export type NewRow<T extends Table> = Fields<T> & {
  [Name in keyof Row<T> as null extends Row<T>[Name] ? never : Name]: Writable<Row<T>[Name]>;
};

export type Values = Record<string, unknown>;

export interface Column {
  name: string;
  type: 'String' | 'Int' | 'Float' | 'Boolean' | 'Bytes';
  /** Set for indexed strings. */
  maxBytes?: number;
}

export const TABLES: Record<Table, readonly Column[]> = COLUMNS;

/** PostgreSQL holds neither NUL nor half a surrogate pair. Both dialects store U+FFFD for them. */
export function wellFormed(text: string): string {
  return (text.includes('\0') ? text.replaceAll('\0', '\uFFFD') : text).toWellFormed();
}

/**
 * PostgreSQL refuses an index entry over 2,704 bytes, which would stop a projection for good. So the strings
 * of an index share 2,600 bytes equally, in both dialects. A longer one keeps its start and ends in a hash of
 * the whole, and a warning is logged. `get` still finds such an id, but a query by the whole value does not.
 */
function shortened(text: string, maxBytes: number): string {
  if (text.length * 3 <= maxBytes || Buffer.byteLength(text) <= maxBytes) return text;
  const ending = `…${hash('sha256', text, 'base64url')}`;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(maxBytes - Buffer.byteLength(ending)));
  return text.slice(0, read) + ending;
}

const ID_BYTES = Object.fromEntries(
  Object.entries(TABLES).map(([table, columns]) => [
    table,
    columns.find(({ name }) => name === 'id')!.maxBytes!,
  ]),
);

export function storedId(table: Table, id: string): string {
  return shortened(wellFormed(id), ID_BYTES[table]!);
}

export function storedValue(table: Table, { name, type, maxBytes }: Column, value: unknown): unknown {
  if (typeof value !== 'string') {
    return type === 'Int' && typeof value === 'number' ? Math.trunc(value) : (value ?? null);
  }
  const text = wellFormed(value);
  const stored = maxBytes ? shortened(text, maxBytes) : text;
  if (stored !== text) logger.warn({ table, column: name, maxBytes }, 'Shortened a value too long to index');
  return stored;
}
