/** One event as a store holds it. A store gives back exactly the bytes that it was given. */
export interface StoredRecord {
  stream: string;
  /** Counts from 0 within the stream. */
  revision: number;
  /** A UUID that only this writer uses. */
  id: string;
  type: string;
  /** The envelope and facts, as JSON. */
  data: string;
  /** SHA-256 of `data`, in base64url. */
  hash: string;
  /** The encrypted content. */
  content?: Buffer;
}

/** A place in the order of all events. It means something only to the store that issued it. */
export type Position = string;
export const START: Position = '';

export interface Page<Item> {
  items: Item[];
  /** Where to go on from. Nothing at or before it can still appear. */
  position: Position;
  /** False once the page reaches everything that was acknowledged before the read began. */
  more: boolean;
}

export interface ReadAllOptions {
  /** How many records to look at. A store may stop earlier to bound the page's bytes. */
  limit: number;
  /** Return only these types. The position still moves past the others. */
  types?: readonly string[];
  /** Whether the records carry their content. */
  content?: boolean;
}

/** A store while another log is copied into it. Until `finish`, it refuses all other reads and appends. */
export interface Intake {
  /** What has arrived so far, without content. */
  arrived(after: Position, limit: number): Promise<Page<StoredRecord>>;
  /** Adds records of any streams, in this order. */
  load(records: readonly StoredRecord[]): Promise<void>;
  finish(): Promise<void>;
}

/** The most records in one append. Their bytes have no limit. */
export const MAX_APPEND_RECORDS = 5000;

/** The port that SQLite, PostgreSQL and EventStoreDB implement. */
export abstract class EventStore {
  /** Differs between stores, so that a saved position is never used on another one. */
  abstract readonly identity: string;

  /**
   * Appends consecutive records to one stream, all or none, provided that the first one's revision is the
   * stream's next. Resolves once they are durable. Rejects when the outcome is not known.
   * Sending the same records again is safe: it writes nothing more, and answers 'appended'.
   */
  abstract append(records: readonly StoredRecord[]): Promise<'appended' | 'conflict'>;

  /** Up to `limit` records from a revision on, with their content. Sees every acknowledged append. */
  abstract read(stream: string, from: number, limit: number): Promise<StoredRecord[]>;

  abstract readAll(after: Position, options: ReadAllOptions): Promise<Page<StoredRecord>>;

  /** Resolves when there may be records after the position, whoever wrote them, or when the signal aborts. */
  abstract changed(after: Position, signal: AbortSignal): Promise<void>;

  /** Refuses every later append, from any process, for good. Reading goes on. */
  abstract seal(): Promise<void>;

  /** Begins or resumes a copy of the store with this identity. Refuses if this store holds anything else. */
  abstract receive(origin: string): Promise<Intake>;

  abstract close(): Promise<void>;
}
