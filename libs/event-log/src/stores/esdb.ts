import type { BinaryEventData, RecordedEvent } from '@eventstore/db-client';
import { START, type Page, type Position, type ReadAllOptions, type StoredRecord } from '../store.ts';
import { appendInOrder, type Placed } from './esdb-batch.ts';
import { EsdbConnection } from './esdb-connection.ts';
import { bodyBytes, bytesOfEvent, toEvents, toRecord, type ReadPart } from './esdb-format.ts';
import { endOfAll, EsdbState, formatPosition, parsePosition, type EsdbLogState } from './esdb-state.ts';
import { parseEsdbUrl } from './esdb-url.ts';
import { Gate } from './gate.ts';
import { HeadWatch } from './head-watch.ts';
import { PhasedStore, type LogState, type Outcome, type Phase } from './phased-store.ts';
import { PAGE_BYTES } from './sizes.ts';

const POLL_MS = 500;
const APPENDS_AT_ONCE = 64;
/** Few enough for the server to write them all within its write time-out. */
const LOADS_AT_ONCE = 500;

export class EsdbStore extends PhasedStore {
  readonly identity: string;
  readonly #db: EsdbConnection;
  readonly #state: EsdbState;
  readonly #since: Position;
  readonly #streamPrefix: string;
  readonly #spillPrefix: string;
  readonly #gate = new Gate(APPENDS_AT_ONCE);
  readonly #watch = new HeadWatch(() => this.#head(), POLL_MS);

  static async open(url: string): Promise<EsdbStore> {
    const target = parseEsdbUrl(url);
    const prefix = `agent_charter.${target.name}`;
    const db = new EsdbConnection(target);
    const state = new EsdbState(db, `${prefix}.state`);
    try {
      return new EsdbStore(db, prefix, state, (await state.read()).state);
    } catch (error) {
      db.close();
      throw error;
    }
  }

  private constructor(
    db: EsdbConnection,
    prefix: string,
    state: EsdbState,
    { identity, since }: EsdbLogState,
  ) {
    super();
    this.identity = identity;
    this.#db = db;
    this.#state = state;
    this.#since = since;
    this.#streamPrefix = `${prefix}-`;
    this.#spillPrefix = `${prefix}.spill-`;
  }

  changed(after: Position, signal: AbortSignal): Promise<void> {
    this.#listen();
    return this.#watch.wait(parsePosition(after).commit, signal);
  }

  protected async state(): Promise<LogState> {
    return (await this.#state.read()).state;
  }

  protected move(from: Phase, to: LogState): Promise<void> {
    return this.#state.move(from, to);
  }

  protected write(records: readonly StoredRecord[]): Promise<Outcome> {
    const { stream, revision } = records[0] as StoredRecord;
    return this.#gate.run(async () => {
      if (await this.#state.isSealed()) return 'refused';
      const commit = await this.#db.append(
        this.#streamPrefix + stream,
        revision,
        await this.#spilled(records),
      );
      this.commits += 1;
      if (commit === undefined) return 'conflict';
      this.#watch.advance(commit);
      return (await this.#state.isSealed()) ? 'refused' : 'appended';
    });
  }

  protected async load(records: readonly StoredRecord[]): Promise<Outcome[]> {
    for (let from = 0; from < records.length; from += LOADS_AT_ONCE) {
      const appends: Placed[] = [];
      for (const record of records.slice(from, from + LOADS_AT_ONCE)) {
        const [event] = (await this.#spilled([record])) as [BinaryEventData];
        appends.push({ stream: this.#streamPrefix + record.stream, revision: record.revision, event });
      }
      await this.#db.call((call) => appendInOrder(call, appends));
      this.commits += appends.length;
    }
    return records.map(() => 'appended');
  }

  protected async readStream(stream: string, from: number, limit: number): Promise<StoredRecord[]> {
    const maxCount = Math.min(limit, Number.MAX_SAFE_INTEGER);
    const events = await this.#db.read(this.#streamPrefix + stream, { fromRevision: BigInt(from), maxCount });
    const readPart = this.#partReader();
    const records: StoredRecord[] = [];
    for (const event of events) records.push(await toRecord(event, stream, true, readPart));
    return records;
  }

  /** Positions come only from events that were handled, never from a subscription's checkpoints. */
  protected async readPage(
    after: Position,
    { limit, types, content = false }: ReadAllOptions,
  ): Promise<Page<StoredRecord>> {
    const from = after || this.#since;
    // A read includes the event at its starting position.
    const maxCount = Math.min(from === START ? limit : limit + 1, Number.MAX_SAFE_INTEGER);
    const { events, cut } = await this.#db.readAll({
      fromPosition: from === START ? 'start' : parsePosition(from),
      maxCount,
    });
    const page: Page<StoredRecord> = { items: [], position: from, more: cut || events.length === maxCount };
    const readPart = this.#partReader();
    let bytes = 0;
    for (const event of events) {
      if (bytes >= PAGE_BYTES || page.items.length === limit) return { ...page, more: true };
      page.position = positionOf(event);
      const wanted = event.streamId.startsWith(this.#streamPrefix) && (!types || types.includes(event.type));
      if (!wanted || page.position === from) continue;
      bytes += bodyBytes(event, content);
      page.items.push(
        await toRecord(event, event.streamId.slice(this.#streamPrefix.length), content, readPart),
      );
    }
    return page;
  }

  protected async disconnect(): Promise<void> {
    this.#watch.stop();
    this.#db.close();
  }

  /** Parts are written first and count for nothing until an event points at them, so the append stays atomic. */
  async #spilled(records: readonly StoredRecord[]): Promise<BinaryEventData[]> {
    const { events, spill } = toEvents(records);
    for (const [index, part] of spill?.parts.entries() ?? []) {
      const stream = this.#spillPrefix + spill?.name;
      if ((await this.#db.append(stream, index, [part])) === undefined) {
        throw new Error(`Something else wrote to stream ${stream}`);
      }
      this.commits += 1;
    }
    return events;
  }

  /** Keeps the last part, which the next record usually shares. */
  #partReader(): ReadPart {
    let last: { spill: string; index: number; bytes: Buffer } | undefined;
    return async (spill, index) => {
      if (last?.spill !== spill || last.index !== index) {
        const stream = this.#spillPrefix + spill;
        const [part] = await this.#db.read(stream, { fromRevision: BigInt(index), maxCount: 1 });
        if (part?.revision !== BigInt(index))
          throw new Error(`Event ${index} of stream ${stream} is missing`);
        last = { spill, index, bytes: bytesOfEvent(part) };
      }
      return last.bytes;
    };
  }

  /** The subscription only makes waking quick. Polling covers whatever it misses. */
  #listen(): void {
    this.#db.listen(
      this.#streamPrefix,
      () => void this.#watch.poll(),
      (commit) => this.#watch.advance(commit),
    );
  }

  async #head(): Promise<bigint> {
    const end = await endOfAll(this.#db);
    this.#listen();
    return parsePosition(end).commit;
  }
}

function positionOf({ position }: RecordedEvent): Position {
  if (!position) throw new Error('EventStoreDB gave an event of $all without its position');
  return formatPosition(position);
}
