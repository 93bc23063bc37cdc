import { setImmediate as nextTurn } from 'node:timers/promises';
import { Journal, REVISIONS, Snapshots, Streams, type Turn } from '@charter/event-log';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Shelf } from './rules/shelf.ts';

const PAGE = 500;
const MEMORIES_HELD = 1_000_000;
/** What an empty shelf weighs, in memories. */
const OVERHEAD = 4;

/** What the commands before this one in its batch have recorded, which the shelf does not show yet. */
export interface Pending {
  /** Ids by identity. */
  stored: Map<string, string>;
  /** Corrected or forgotten. */
  changed: Set<string>;
}

interface Held {
  shelf: Shelf;
  reading?: Promise<void>;
}

/** The scopes that this replica has been asked about. Each is read from the log when first needed. */
@Injectable()
export class Shelves {
  private readonly streams: Streams<{ revision: number }>;
  private readonly batches = new WeakMap<Turn<unknown>, { shelf: Shelf; pending: Pending }>();
  private readonly held = new LRUCache<string, Held>({ maxSize: MEMORIES_HELD });

  constructor(
    private readonly journal: Journal,
    snapshots: Snapshots,
  ) {
    this.streams = new Streams(REVISIONS, journal, snapshots);
  }

  /** The shelf at this revision or a later one. */
  async at(stream: string, revision: number): Promise<Shelf> {
    if (revision < 0) return new Shelf();
    let held = this.held.get(stream);
    if (!held) this.held.set(stream, (held = { shelf: new Shelf() }), { size: OVERHEAD });
    const loading = held;
    while (loading.shelf.revision < revision)
      await (loading.reading ??= this.readPage(stream, loading).finally(() => (loading.reading = undefined)));
    return loading.shelf;
  }

  /** Whatever is at hand, which may be behind. */
  peek(stream: string): Shelf | undefined {
    return this.held.peek(stream)?.shelf;
  }

  async current(stream: string): Promise<Shelf> {
    return this.at(stream, await this.streams.read(stream, ({ state }) => state.revision));
  }

  /** Decides against the whole of the scope. If another replica writes first, it decides again. */
  change<Reply>(
    stream: string,
    command: (shelf: Shelf, turn: Turn<unknown>, pending: Pending) => Reply | Promise<Reply>,
  ): Promise<Reply> {
    return this.streams.run(stream, async (turn) => {
      let batch = this.batches.get(turn);
      if (!batch) {
        const shelf = await this.at(stream, turn.state.revision);
        this.batches.set(turn, (batch = { shelf, pending: { stored: new Map(), changed: new Set() } }));
      }
      return command(batch.shelf, turn, batch.pending);
    });
  }

  /** Lets go of what has been forgotten, without loading a scope that nobody has asked about. */
  async refresh(stream: string, revision: number): Promise<void> {
    if (this.held.has(stream)) await this.at(stream, revision);
  }

  clear(): void {
    this.held.clear();
  }

  private async readPage(stream: string, held: Held): Promise<void> {
    const { shelf } = held;
    const entries = await this.journal.entries(stream, shelf.revision + 1, PAGE);
    if (entries.length === 0)
      throw new Error(`The stream ${stream} ends at ${shelf.revision}, before its index`);
    for (const entry of entries) shelf.apply(entry);
    if (this.held.peek(stream) === held) {
      this.held.delete(stream);
      this.held.set(stream, held, { size: Math.min(MEMORIES_HELD, shelf.memories.length + OVERHEAD) });
    }
    // SQLite answers at once, so a long scope would otherwise hold up every other request.
    if (entries.length === PAGE) await nextTurn();
  }
}
