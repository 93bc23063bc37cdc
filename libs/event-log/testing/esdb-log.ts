export type Expected = number | 'any' | 'stream_exists';

export interface Proposed {
  id: string;
  type: string;
  contentType: string;
  data: Uint8Array;
  metadata: Uint8Array;
}

export interface Logged {
  id: string;
  type: string;
  stream: string;
  revision: number;
  position: number;
  /** The event as a read sends it, encoded once. */
  wire: Buffer;
}

export type Result =
  | { kind: 'success'; revision: number; position: number }
  | { kind: 'wrong-version'; current: number }
  | { kind: 'too-large' };

export type Encode = (event: Proposed, stream: string, revision: number, position: number) => Buffer;

export const MAX_APPEND_BYTES = 1024 * 1024;

/** EventStoreDB's rules for appending, in memory. An expected revision of -1 means `no_stream`. */
export class EsdbLog {
  readonly all: Logged[] = [];
  readonly streams = new Map<string, Logged[]>();
  readonly listeners = new Set<() => void>();
  /** The ids that an append with no exact expectation is checked against. A restart loses them. */
  readonly recentIds = new Map<string, Logged>();
  readonly #encode: Encode;
  #offset = 0;

  constructor(encode: Encode) {
    this.#encode = encode;
    this.#system('$user-admin', '$UserCreated');
  }

  append(stream: string, expected: Expected, events: Proposed[]): Result {
    const size = events.reduce(
      (sum, each) => sum + each.data.length + each.metadata.length + 2 * each.type.length,
      0,
    );
    if (size > MAX_APPEND_BYTES) return { kind: 'too-large' };
    const existing = this.streams.get(stream) ?? [];
    const current = existing.length - 1;
    const wrong = { kind: 'wrong-version', current } as const;

    let known: (Logged | undefined)[] = [];
    if (typeof expected !== 'number') {
      if (expected === 'stream_exists' && current < 0) return wrong;
      const cached = events.map(({ id }) => this.recentIds.get(`${id}${stream}`));
      if (cached[0]) known = cached;
    } else if (expected > current) return wrong;
    else if (expected < current) known = events.map((_, index) => existing[expected + 1 + index]);

    if (known.some((event, index) => event?.id !== events[index]?.id)) return wrong;
    const last = known.at(-1) ?? this.#write(stream, events);
    return { kind: 'success', revision: last?.revision ?? current, position: last?.position ?? this.#offset };
  }

  /** The index in `all` of the first event at or after a position. */
  indexFrom(position: number): number {
    let [low, high] = [0, this.all.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.all[middle] as Logged).position < position) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #write(stream: string, events: Proposed[]): Logged | undefined {
    const isNew = !this.streams.has(stream);
    const last = events.map((event) => this.#add(stream, event)).at(-1);
    // As the standard projections do.
    if (isNew && last) this.#system('$streams', '$>');
    for (const listener of this.listeners) listener();
    return last;
  }

  #system(stream: string, type: string): void {
    const [data, metadata] = [Buffer.from('{}'), Buffer.alloc(0)];
    this.#add(stream, { id: crypto.randomUUID(), type, contentType: 'application/json', data, metadata });
  }

  #add(stream: string, event: Proposed): Logged {
    const events = this.streams.get(stream) ?? [];
    const [revision, position] = [events.length, (this.#offset += 97)];
    const wire = this.#encode(event, stream, revision, position);
    const logged = { id: event.id, type: event.type, stream, revision, position, wire };
    this.#offset += wire.length;
    this.streams.set(stream, events);
    events.push(logged);
    this.all.push(logged);
    if (this.recentIds.size >= 50_000) this.recentIds.clear();
    this.recentIds.set(`${event.id}${stream}`, logged);
    return logged;
  }
}
