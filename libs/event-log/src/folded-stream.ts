import { deserialize, serialize } from 'node:v8';
import type { Event } from '@charter/contracts';
import { logger } from '@charter/telemetry';
import type { Decider } from './decider.ts';
import { decodeNext, EMPTY, type Head } from './envelope.ts';
import type { Snapshots } from './snapshots.ts';
import type { EventStore } from './store.ts';

const PAGE = 500;
const SNAPSHOT_EVERY = 1_000;
/** A large state is saved less often, which keeps the cost per event level. */
const SNAPSHOT_BYTES_PER_EVENT = 100;

/** The cache that this state leans on has been deleted, so the stream must be folded again. */
export class ArchiveLost extends Error {}

export interface Source<State> {
  decider: Decider<State>;
  store: EventStore;
  snapshots: Snapshots;
}

/** A stream's state in memory, and the snapshots that keep loading it quick. */
export class FoldedStream<State> {
  state: State;
  head: Head = EMPTY;
  private readonly source: Source<State>;
  private readonly stream: string;
  /** Things closed at or before this revision are only on disk. */
  private archivedTo = -1;
  private snapshotDue = SNAPSHOT_EVERY;

  private constructor(source: Source<State>, stream: string) {
    this.source = source;
    this.stream = stream;
    this.state = source.decider.initial();
  }

  static async load<State>(source: Source<State>, stream: string): Promise<FoldedStream<State>> {
    const folded = new FoldedStream(source, stream);
    const snapshot = await source.snapshots.load(stream);
    if (snapshot?.version === source.decider.version) {
      const [record] = await source.store.read(stream, snapshot.head.revision, 1);
      // A log that was restored from a backup may not hold the event that the snapshot ends with.
      if (record?.hash === snapshot.head.hash) {
        folded.state = deserialize(Buffer.from(snapshot.state, 'base64')) as State;
        folded.head = snapshot.head;
        folded.archivedTo = snapshot.head.revision;
        folded.snapshotDue += snapshot.head.revision;
      }
    }
    await folded.catchUp();
    return folded;
  }

  apply(event: Event, hash: string): void {
    this.state = this.source.decider.evolve(this.state, event);
    this.head = { revision: event.revision, hash };
  }

  /** Folds in what other writers have appended, and says whether there was anything. */
  async catchUp(): Promise<boolean> {
    const before = this.head;
    for (;;) {
      const records = await this.source.store.read(this.stream, this.head.revision + 1, PAGE);
      if (records.length === 0) return this.head !== before;
      for (const record of records) this.apply(decodeNext(record, this.head), record.hash);
      if (this.wantsSnapshot) await this.snapshot();
    }
  }

  async closed(key: string): Promise<unknown> {
    const recent = this.source.decider.closed?.(this.state).get(key);
    if (recent !== undefined || this.archivedTo < 0) return recent;
    const archived = await this.source.snapshots.lookUp(this.stream, key);
    if (archived === undefined) await this.checkArchive();
    return archived;
  }

  get wantsSnapshot(): boolean {
    return this.head.revision >= this.snapshotDue;
  }

  /** Only for a state whose every event is durable. */
  async snapshot(): Promise<void> {
    const { decider, snapshots } = this.source;
    const closed = decider.closed?.(this.state) ?? new Map<string, unknown>();
    const archived = new Map(closed);
    closed.clear();
    const state = serialize(this.state).toString('base64');
    this.snapshotDue = this.head.revision + Math.max(SNAPSHOT_EVERY, state.length / SNAPSHOT_BYTES_PER_EVENT);
    try {
      if (decider.closed) await this.checkArchive();
      await snapshots.save(this.stream, { head: this.head, version: decider.version, state }, archived);
      this.archivedTo = this.head.revision;
    } catch (error) {
      if (error instanceof ArchiveLost) throw error;
      for (const [key, value] of archived) closed.set(key, value);
      logger.warn({ stream: this.stream, err: error }, 'A snapshot could not be saved');
    }
  }

  private async checkArchive(): Promise<void> {
    if ((await this.source.snapshots.revision(this.stream)) < this.archivedTo) throw new ArchiveLost();
  }
}
