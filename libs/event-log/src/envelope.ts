import { hash, randomUUID } from 'node:crypto';
import { EVENT_VERSIONS, type Draft, type Event } from '@charter/contracts';
import { sealContent } from './content.ts';
import type { StoredRecord } from './store.ts';

/** The last event of a stream. */
export interface Head {
  revision: number;
  hash: string | null;
}

export const EMPTY: Head = { revision: -1, hash: null };

export interface WritingContext {
  stream: string;
  at: number;
  trace: string | undefined;
  key: { id: string; bytes: Buffer };
}

/** Turns a draft into the event that follows `head`, and the record that stores it. */
export function encode(
  draft: Draft,
  head: Head,
  context: WritingContext,
): { event: Event; record: StoredRecord } {
  const { stream, key } = context;
  const { type, by } = draft;
  const content = draft.content === undefined ? undefined : sealContent(key.bytes, draft.content);
  const id = randomUUID();
  const revision = head.revision + 1;
  const event = {
    id,
    stream,
    revision,
    type,
    v: EVENT_VERSIONS[type],
    at: context.at,
    workspace: by.workspace,
    principal: by.principal,
    actor: by.actor,
    causes: draft.causes,
    trace: context.trace,
    previous: head.hash,
    sealed: content && { key: key.id, digest: content.digest },
    facts: draft.facts,
  } as Event;
  const data = JSON.stringify(event);
  return { event, record: { stream, revision, id, type, data, hash: hashOf(data), content: content?.bytes } };
}

export function hashOf(data: string): string {
  return hash('sha256', data, 'base64url');
}

export function decode(record: StoredRecord): Event {
  const where = (): string => `Event ${record.revision} of stream ${record.stream}`;
  if (hashOf(record.data) !== record.hash) throw new Error(`${where()} does not match its hash`);
  const event = JSON.parse(record.data) as Event;
  if (EVENT_VERSIONS[event.type] !== event.v) {
    throw new Error(
      `${where()} is ${event.type} version ${event.v}, which this release of Charter does not know`,
    );
  }
  return event;
}

/** Decodes the record that should follow `head`, and fails if it does not. */
export function decodeNext(record: StoredRecord, head: Head): Event {
  const event = decode(record);
  if (
    event.previous !== head.hash ||
    event.revision !== head.revision + 1 ||
    event.stream !== record.stream
  ) {
    throw new Error(`The hash chain of stream ${record.stream} is broken at event ${record.revision}`);
  }
  return event;
}
