import { randomBytes, randomUUID } from 'node:crypto';
import type { BinaryEventData, RecordedEvent } from '@eventstore/db-client';
import type { StoredRecord } from '../store.ts';

/**
 * A record's body is its data followed by its content. Events are binary, because the client parses and
 * rewrites JSON ones. The names here are short so that the most records of one append fit in its 1 MiB.
 */
interface Layout {
  /** The hash. */
  h: string;
  /** The bytes of data. */
  d: number;
  /** The bytes of content, if there is any. */
  c?: number;
  /** If the body is not in the event: the spill that holds it, and its offset there. */
  s?: [spill: string, offset: number];
}

/** Bodies too large for their append, joined and cut into parts, each an event of the spill's own stream. */
export interface Spill {
  name: string;
  parts: BinaryEventData[];
}

export type ReadPart = (spill: string, index: number) => Promise<Buffer>;

const PART_BYTES = 512 * 1024;
/** Under the server's default limit of 1 MiB, which also counts metadata and type names. */
const INLINE_BYTES = 960 * 1024;
const LAYOUT_BYTES = 100;

export function toEvents(records: readonly StoredRecord[]): { events: BinaryEventData[]; spill?: Spill } {
  const framed = records.map(({ id, type, hash, data, content }) => {
    const text = Buffer.from(data);
    const layout: Layout = { h: hash, d: text.length, c: content?.length };
    return { id, type, layout, body: content ? Buffer.concat([text, content]) : text };
  });
  const bytes = framed.reduce((sum, { body, type }) => sum + body.length + 2 * type.length + LAYOUT_BYTES, 0);
  if (bytes <= INLINE_BYTES)
    return { events: framed.map(({ id, type, body, layout }) => binary(id, type, body, layout)) };

  const name = randomBytes(12).toString('base64url');
  let offset = 0;
  const events = framed.map(({ id, type, body, layout }) => {
    const event = binary(id, type, Buffer.alloc(0), { ...layout, s: [name, offset] });
    offset += body.length;
    return event;
  });
  const joined = Buffer.concat(framed.map(({ body }) => body));
  const parts = Array.from({ length: Math.ceil(joined.length / PART_BYTES) }, (_, index) =>
    binary(randomUUID(), 'part', joined.subarray(index * PART_BYTES, (index + 1) * PART_BYTES)),
  );
  return { events, spill: { name, parts } };
}

/** The bytes that `toRecord` will load. */
export function bodyBytes(event: RecordedEvent, withContent: boolean): number {
  const { d, c = 0 } = layoutOf(event);
  return withContent ? d + c : d;
}

export async function toRecord(
  event: RecordedEvent,
  stream: string,
  withContent: boolean,
  readPart: ReadPart,
): Promise<StoredRecord> {
  const { h, d, c, s } = layoutOf(event);
  const body = s ? await readSpilled(s, bodyBytes(event, withContent), readPart) : bytesOfEvent(event);
  const { id, type, revision } = event;
  const record: StoredRecord = {
    stream,
    revision: Number(revision),
    id,
    type,
    data: body.toString('utf8', 0, d),
    hash: h,
  };
  if (withContent && c !== undefined) record.content = body.subarray(d);
  return record;
}

export function bytesOfEvent(event: RecordedEvent): Buffer {
  const data = event.data as Uint8Array;
  return Buffer.from(data.buffer, data.byteOffset, data.length);
}

async function readSpilled(
  [spill, offset]: [string, number],
  length: number,
  readPart: ReadPart,
): Promise<Buffer> {
  const body = Buffer.alloc(length);
  for (let filled = 0; filled < length;) {
    const at = offset + filled;
    const part = await readPart(spill, Math.floor(at / PART_BYTES));
    const copied = part.copy(body, filled, at % PART_BYTES);
    if (copied === 0) throw new Error(`A part of spill ${spill} is too short`);
    filled += copied;
  }
  return body;
}

function layoutOf(event: RecordedEvent): Layout {
  return event.metadata as unknown as Layout;
}

/** The client's `binaryEvent` would copy the data one byte at a time. */
function binary(id: string, type: string, data: Buffer, metadata?: Layout): BinaryEventData {
  return { id, type, contentType: 'application/octet-stream', data, metadata } as BinaryEventData;
}
