import { createHmac } from 'node:crypto';
import type { ContentOf, Event, EventType } from '@charter/contracts';
import { configure } from 'safe-stable-stringify';
import { openContent, type ContentKeys } from './content.ts';
import { decode } from './envelope.ts';
import { Lookout } from './lookout.ts';
import type { EventStore, Page, Position, StoredRecord } from './store.ts';

export interface Entry<Type extends EventType = EventType> {
  event: Event<Type>;
  /** Left out if there was none, or if it has been erased. */
  content?: ContentOf<Type>;
}

const canonical = configure({ deterministic: true });

/** The same for equal JSON in any key order. Being keyed, it cannot be guessed at once the key is destroyed. */
export function fingerprint(key: Buffer, value: unknown): string {
  return createHmac('sha256', key)
    .update(canonical(value) ?? '')
    .digest('base64url');
}

/** The log as services read it: typed events, checked against their hashes. Deciders do the writing. */
export class Journal {
  readonly store: EventStore;
  readonly keys: ContentKeys;
  readonly lookout: Lookout;

  constructor(store: EventStore, keys: ContentKeys) {
    this.store = store;
    this.keys = keys;
    this.lookout = new Lookout(store);
  }

  /** The event that a stream and revision cite, with its content. */
  async entry<Type extends EventType>(stream: string, revision: number): Promise<Entry<Type>> {
    const [entry] = await this.entries(stream, revision, 1);
    if (!entry) throw new Error(`Stream ${stream} has no event ${revision}`);
    return entry as Entry<Type>;
  }

  /** One page of a stream, with its content. */
  async entries(stream: string, from: number, limit: number): Promise<Entry[]> {
    return this.open(await this.store.read(stream, from, limit));
  }

  async open(records: readonly StoredRecord[]): Promise<Entry[]> {
    const events = records.map(decode);
    const ids = [...new Set(events.flatMap(({ sealed }) => sealed?.key ?? []))];
    const keys = new Map((await this.keys.findAll(ids)).map((key, at) => [ids[at], key]));
    return events.map((event, at) => {
      const [key, bytes] = [keys.get(event.sealed?.key), records[at]?.content];
      if (!event.sealed || !key || !bytes) return { event };
      return { event, content: openContent(key, bytes, event.sealed.digest) as ContentOf<EventType> };
    });
  }

  async readAll(after: Position, limit: number, types?: readonly EventType[]): Promise<Page<Event>> {
    const page = await this.store.readAll(after, { limit, types });
    return { ...page, items: page.items.map(decode) };
  }
}
