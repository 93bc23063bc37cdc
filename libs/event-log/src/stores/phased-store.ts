import { Problem } from '@charter/contracts';
import {
  EventStore,
  MAX_APPEND_RECORDS,
  type Intake,
  type Page,
  type Position,
  type ReadAllOptions,
  type StoredRecord,
} from '../store.ts';
import { bytesOf } from './sizes.ts';

/** A log goes from `new` to `live`, directly or through `receiving` a copy, and may end `sealed`. */
export type Phase = 'new' | 'receiving' | 'live' | 'sealed';

export interface LogState {
  phase: Phase;
  /** The identity of the store that this one is a copy of. */
  origin: string | null;
}

/** `refused` means that the log was not in the phase that the write needs. */
export type Outcome = 'appended' | 'conflict' | 'refused';

export const MAX_WAITING_APPENDS = 10_000;
const MAX_WAITING_BYTES = 256 * 1024 * 1024;
const MAX_STREAM_NAME = 512;
const UUID = /^[\da-f]{8}-[\da-f]{4}-[\da-f]{4}-[\da-f]{4}-[\da-f]{12}$/;

/** What the three stores share: the log's phases, checks on appends, and the bound on those waiting. */
export abstract class PhasedStore extends EventStore {
  /** How many durable writes this instance has asked for. Appends that share one count once. */
  commits = 0;

  /** Once live or sealed, a log never again becomes partial, so the answer can be kept. */
  #whole = false;
  #goingLive: Promise<void> | undefined;
  #closing: Promise<void> | undefined;
  #waiting = 0;
  #waitingBytes = 0;
  #drained: (() => void) | undefined;

  protected abstract state(): Promise<LogState>;
  /** Changes the state if its phase is `from`, atomically across processes. */
  protected abstract move(from: Phase, to: LogState): Promise<void>;
  /** Appends while the log is live. */
  protected abstract write(records: readonly StoredRecord[], bytes: number): Promise<Outcome>;
  /** Appends each record by itself, in order, while the log is receiving. */
  protected abstract load(records: readonly StoredRecord[]): Promise<Outcome[]>;
  protected abstract readStream(stream: string, from: number, limit: number): Promise<StoredRecord[]>;
  protected abstract readPage(after: Position, options: ReadAllOptions): Promise<Page<StoredRecord>>;
  protected abstract disconnect(): Promise<void>;

  async append(records: readonly StoredRecord[]): Promise<'appended' | 'conflict'> {
    this.#checkOpen();
    checkAppend(records);
    const bytes = bytesOf(records);
    if (this.#waiting >= MAX_WAITING_APPENDS || this.#waitingBytes >= MAX_WAITING_BYTES) {
      throw new Problem('unavailable', 'The event log has too many writes waiting. Try again shortly.');
    }
    this.#waiting += 1;
    this.#waitingBytes += bytes;
    try {
      if (!this.#whole) await this.#goLive();
      const outcome = await this.write(records, bytes);
      if (outcome !== 'refused') return outcome;
      throw new Problem(
        'unavailable',
        'This event log is sealed and takes no more writes. Point CHARTER_LOG_URL at the store that it was copied to.',
      );
    } finally {
      this.#waitingBytes -= bytes;
      if (--this.#waiting === 0) this.#drained?.();
    }
  }

  async read(stream: string, from: number, limit: number): Promise<StoredRecord[]> {
    this.#checkOpen();
    if (!this.#whole && !(await this.#hasBegun())) return [];
    return limit < 1 || !isStreamName(stream) ? [] : this.readStream(stream, Math.max(from, 0), limit);
  }

  async readAll(after: Position, options: ReadAllOptions): Promise<Page<StoredRecord>> {
    this.#checkOpen();
    const page = await this.readPage(after, options);
    if (!this.#whole) await this.#hasBegun();
    return page;
  }

  async seal(): Promise<void> {
    this.#checkOpen();
    await this.#goLive();
    await this.move('live', { ...(await this.state()), phase: 'sealed' });
  }

  async receive(origin: string): Promise<Intake> {
    this.#checkOpen();
    await this.move('new', { phase: 'receiving', origin });
    const state = await this.state();
    if (state.origin !== origin) {
      throw new Problem('conflict', 'The target event log is not empty. Copy to a new, empty store.');
    }
    if (state.phase !== 'receiving') {
      throw new Problem('conflict', 'The target already holds a finished copy of this log, ready for use.');
    }
    return {
      arrived: (after, limit) => this.readPage(after, { limit }),
      load: async (records) => {
        if ((await this.load(records)).every((outcome) => outcome === 'appended')) return;
        throw new Problem(
          'conflict',
          'Something else wrote to the target during the copy. Run the copy again.',
        );
      },
      finish: () => this.move('receiving', { phase: 'live', origin }),
    };
  }

  /** Lets the appends already accepted finish first. */
  close(): Promise<void> {
    return (this.#closing ??= new Promise<void>((resolve) => {
      this.#drained = resolve;
      if (this.#waiting === 0) resolve();
    }).then(() => this.disconnect()));
  }

  #checkOpen(): void {
    if (this.#closing) throw new Problem('unavailable', 'The event log has been closed.');
  }

  /** Rejects while the log is an unfinished copy. */
  async #hasBegun(): Promise<boolean> {
    const { phase } = await this.state();
    if (phase === 'receiving') {
      throw new Problem(
        'unavailable',
        'This event log is an unfinished copy. Run `charter log copy` again to finish it.',
      );
    }
    return (this.#whole ||= phase !== 'new');
  }

  /** Shared by the first appends, which keeps them in the order of their calls. */
  #goLive(): Promise<void> {
    const begin = async (): Promise<void> => {
      while (!(await this.#hasBegun())) await this.move('new', { phase: 'live', origin: null });
    };
    return (this.#goingLive ??= begin().finally(() => (this.#goingLive = undefined)));
  }
}

function isStreamName(name: string): boolean {
  return name.length > 0 && name.length <= MAX_STREAM_NAME && !name.includes('\0') && name.isWellFormed();
}

/** A malformed append is stopped here, before it can fail the others that share its commit. */
function checkAppend(records: readonly StoredRecord[]): void {
  const [first] = records;
  if (!first || !Number.isSafeInteger(first.revision) || first.revision < 0) {
    throw new Problem('invalid', 'An append needs at least one record, with a revision from 0 up.');
  }
  if (records.length > MAX_APPEND_RECORDS) {
    throw new Problem('too-large', `An append holds at most ${MAX_APPEND_RECORDS} records. Split it.`);
  }
  if (!isStreamName(first.stream)) {
    throw new Problem('invalid', `A stream's name must be 1 to ${MAX_STREAM_NAME} characters of text.`);
  }
  let revision = first.revision;
  for (const record of records) {
    if (record.stream !== first.stream || record.revision !== revision++) {
      throw new Problem('invalid', 'The records of an append must be consecutive, and of one stream.');
    }
    if (!UUID.test(record.id)) throw new Problem('invalid', "A record's id must be a lower-case UUID.");
    if (record.data.includes('\0')) throw new Problem('invalid', "A record's data must be JSON text.");
  }
}
