import { setTimeout as sleep } from 'node:timers/promises';
import {
  AccessDeniedError,
  MaxAppendSizeExceededError,
  NotLeaderError,
  StreamDeletedError,
  StreamNotFoundError,
  streamNameFilter,
  UnavailableError,
  WrongExpectedVersionError,
  type AllStreamSubscription,
  type BaseOptions,
  type EventData,
  type EventStoreDBClient,
  type ReadAllOptions,
  type ReadStreamOptions,
  type RecordedEvent,
  type ResolvedEvent,
  type StreamingRead,
} from '@eventstore/db-client';
import { closeClient, createClient } from './esdb-client.ts';
import type { EsdbTarget } from './esdb-url.ts';
import { outage } from './outage.ts';
import { PAGE_BYTES } from './sizes.ts';

/** Longer than the server's own write time-out of 2 s. */
const SILENCE_MS = 4000;
const ATTEMPTS = 3;
const PERMANENT = [AccessDeniedError, MaxAppendSizeExceededError, StreamDeletedError];

/** `alive` restarts the call's timer, and `onEnd` registers what to clean up however the call ends. */
export interface Call {
  client: EventStoreDBClient;
  options: BaseOptions;
  alive(): void;
  onEnd(cleanUp: () => void): void;
}

export interface Events {
  events: RecordedEvent[];
  /** Whether the read stopped early, to bound its bytes. */
  cut: boolean;
}

/** The client with the timers, retries and resubscription that it lacks. Every call is safe to repeat. */
export class EsdbConnection {
  readonly #target: EsdbTarget;
  /** Followers may answer from the past, so only the leader is asked. */
  readonly #options: BaseOptions;
  #client: EventStoreDBClient;
  #subscription: AllStreamSubscription | undefined;
  #closed = false;

  constructor(target: EsdbTarget) {
    this.#target = target;
    this.#options = { credentials: target.credentials, requiresLeader: true, deadline: SILENCE_MS };
    this.#client = createClient(target.connectionString);
  }

  /** The last event's commit position, or nothing on a conflict. A repeat with the same ids counts as success. */
  append(stream: string, revision: number, events: EventData[]): Promise<bigint | undefined> {
    const expectedRevision = revision === 0 ? 'no_stream' : BigInt(revision - 1);
    return this.call(async ({ client, options }) => {
      try {
        const result = await client.appendToStream(stream, events, { ...options, expectedRevision });
        return result.success ? (result.position?.commit ?? 0n) : undefined;
      } catch (error) {
        if (error instanceof WrongExpectedVersionError) return undefined;
        throw error;
      }
    });
  }

  async read(stream: string, range: ReadStreamOptions): Promise<RecordedEvent[]> {
    const { events } = await this.call((call) =>
      collect(call.client.readStream(stream, { ...call.options, ...range }), call, Infinity),
    );
    return events;
  }

  readAll(range: ReadAllOptions): Promise<Events> {
    return this.call((call) => collect(call.client.readAll({ ...call.options, ...range }), call, PAGE_BYTES));
  }

  /** Subscribes unless it already has. A drop is left for the next call to mend. */
  listen(prefix: string, onListening: () => void, onEvent: (commit: bigint) => void): void {
    if (this.#subscription || this.#closed) return;
    const filter = streamNameFilter({ prefixes: [prefix] });
    const subscription = this.#client.subscribeToAll({ ...this.#options, fromPosition: 'end', filter });
    const drop = (): void => void (this.#subscription === subscription && this.#unsubscribe());
    this.#subscription = subscription
      .on('confirmation', onListening)
      .on('data', ({ event }) => event && onEvent(event.position.commit))
      .on('error', drop)
      .on('end', drop);
  }

  async call<Result>(run: (call: Call) => Promise<Result>, attempts = ATTEMPTS): Promise<Result> {
    const lastStart = performance.now() + SILENCE_MS * 1.5;
    for (let attempt = 1; ; attempt++) {
      const client = this.#client;
      try {
        return await this.#timed(client, run);
      } catch (error) {
        const permanent = this.#closed || PERMANENT.some((kind) => error instanceof kind);
        // The client finds a server again after these two, but not after a time-out or some failover errors.
        const rediscovers = error instanceof UnavailableError || error instanceof NotLeaderError;
        if (!permanent && !rediscovers && client === this.#client) {
          this.#release();
          this.#client = createClient(this.#target.connectionString);
        }
        if (permanent || attempt >= attempts || performance.now() > lastStart) {
          throw outage('EventStoreDB', error, this.#target.credentials?.password);
        }
        await sleep(25 * attempt);
      }
    }
  }

  close(): void {
    this.#closed = true;
    this.#release();
  }

  async #timed<Result>(client: EventStoreDBClient, run: (call: Call) => Promise<Result>): Promise<Result> {
    const silence = Promise.withResolvers<never>();
    const timer = setTimeout(
      () => silence.reject(new Error('the server did not answer in time')),
      SILENCE_MS,
    );
    let cleanUp: (() => void) | undefined;
    try {
      const call: Call = {
        client,
        options: this.#options,
        alive: () => void timer.refresh(),
        onEnd: (work) => (cleanUp = work),
      };
      return await Promise.race([run(call), silence.promise]);
    } finally {
      clearTimeout(timer);
      cleanUp?.();
    }
  }

  #unsubscribe(): void {
    this.#subscription?.unsubscribe().catch(() => {});
    this.#subscription = undefined;
  }

  #release(): void {
    this.#unsubscribe();
    closeClient(this.#client);
  }
}

function collect(read: StreamingRead<ResolvedEvent>, call: Call, maxBytes: number): Promise<Events> {
  let ended = false;
  call.onEnd(() => void (ended || read.cancel().catch(() => {})));
  return new Promise((resolve, reject) => {
    const events: RecordedEvent[] = [];
    let bytes = 0;
    read.on('data', ({ event }) => {
      if (!event || bytes >= maxBytes) return;
      call.alive();
      events.push(event);
      bytes += event.isJson ? FOREIGN_EVENT_BYTES : event.data.length;
      if (bytes >= maxBytes) resolve({ events, cut: true });
    });
    read.on('end', () => {
      ended = true;
      resolve({ events, cut: false });
    });
    read.on('error', (error) =>
      error instanceof StreamNotFoundError ? resolve({ events, cut: false }) : reject(error),
    );
  });
}

/** The client hands over JSON events already parsed, so their size is a guess. No record of ours is one. */
const FOREIGN_EVENT_BYTES = 1024;
