import { Problem } from '@charter/contracts';
import { Journal, START, type Position, type StoredRecord } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { Frontier, leafHash, rootOfLeaves, type Hash, type Subtrees, type TreeHead } from '@charter/proofs';
import { Changes, Follower, ReadModels } from '@charter/read-models';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';

const BLOCK_LEVEL = 8;
const BLOCK = 2 ** BLOCK_LEVEL;
const PAGE = 4 * BLOCK;
const GATHER_MS = 250;

/** Reading on from `position` gives the leaf `index` first. */
interface Mark {
  position: Position;
  index: number;
}

type Leaf = Pick<StoredRecord, 'stream' | 'revision' | 'hash'>;

/** The tree at the end of its last whole block. */
interface Saved {
  store: string;
  size: number;
  peaks: Hash[];
  last: Leaf;
}

export interface TreeView {
  subtrees: Subtrees;
  /** The block that holds a leaf, without content. */
  recordsNear(leaf: number): Promise<{ first: number; records: StoredRecord[] }>;
}

/**
 * The Merkle tree over the log. Only the levels above a block of leaves are stored, and the rest is worked out
 * from the log when a proof needs it. Every replica writes the same rows, so they need no lock.
 */
@Injectable()
export class LogTree extends Follower implements OnApplicationBootstrap {
  private frontier = new Frontier();
  /** How many records lie before `position`. After a start, that is short of the frontier for a while. */
  private read = 0;
  /** Each stream's first event in the unfinished block. */
  private places = new Map<string, { revision: number; leaf: number }>();
  private next: 'load' | 'start over' | 'go on' = 'load';

  constructor(
    journal: Journal,
    private readonly models: ReadModels,
    lifecycle: Lifecycle,
  ) {
    super('log tree', journal);
    lifecycle.onStop(() => this.stop());
  }

  onApplicationBootstrap(): void {
    this.start();
  }

  /** Covers every event acknowledged before the call. */
  async head(): Promise<TreeHead> {
    await this.sync();
    return { size: this.frontier.size, root: this.frontier.root() };
  }

  async rebuild(): Promise<number> {
    this.next = 'start over';
    await this.nextPass();
    return this.frontier.size;
  }

  /** For one request, as it remembers each block that it reads. */
  view(): TreeView {
    const blocks = new Map<number, Promise<StoredRecord[]>>();
    const recordsNear: TreeView['recordsNear'] = async (leaf) => {
      const first = leaf - (leaf % BLOCK);
      if (!blocks.has(first)) blocks.set(first, this.block(first));
      return { first, records: await blocks.get(first)! };
    };
    const subtrees: Subtrees = async ({ level, index }) => {
      if (level >= BLOCK_LEVEL) return this.stored<Hash>(`node ${level} ${index}`);
      const from = index * 2 ** level;
      const { first, records } = await recordsNear(from);
      return rootOfLeaves(
        records.slice(from - first, from - first + 2 ** level).map(({ hash }) => leafHash(hash)),
      );
    };
    return { subtrees, recordsNear };
  }

  /** A leaf in the same block as this event. */
  async leafNear(stream: string, revision: number): Promise<number> {
    const recent = this.places.get(stream);
    if (recent && recent.revision <= revision) return recent.leaf;
    const where = { stream, revision: { lte: revision } };
    const place = await this.models.prisma.logPlace.findFirst({ where, orderBy: { revision: 'desc' } });
    if (!place) throw this.lost();
    return place.leaf;
  }

  /** Those of the streams that have an event from `first` up to `end`. */
  async activeAmong(streams: string[], first: number, end: number): Promise<Set<string>> {
    const near = await this.view().recordsNear(first);
    const leaf = { gte: near.first + BLOCK, lt: end };
    const recent = [...this.places].filter(([, place]) => place.leaf >= leaf.gte && place.leaf < end);
    const stored = await this.models.prisma.logPlace.groupBy({
      by: 'stream',
      where: { stream: { in: streams }, leaf },
    });
    const found = [...near.records.slice(first - near.first, end - near.first), ...stored];
    return new Set([...found.map(({ stream }) => stream), ...recent.map(([stream]) => stream)]);
  }

  /** Starts again, for when rows were deleted under a running replica. */
  lost(): Problem {
    this.next = 'start over';
    return this.unavailable('is being rebuilt');
  }

  protected gatherFor(): number {
    return GATHER_MS;
  }

  protected async step(): Promise<boolean> {
    if (this.next !== 'go on') await this.resume();
    const mark: Mark = { position: this.position, index: this.read };
    const { items, position, more } = await this.journal.store.readAll(this.position, { limit: PAGE });
    const frontier = new Frontier(this.frontier.size, this.frontier.peaks);
    const places = new Map(this.places);
    const changes = new Changes(this.models);
    const put = (id: string, value: unknown): void =>
      changes.put('LogNode', { id, value: JSON.stringify(value) });
    const completed: Parameters<Frontier['push']>[2] = ({ level, index }, hash) => {
      if (level >= BLOCK_LEVEL) put(`node ${level} ${index}`, hash);
    };

    for (const { stream, revision, hash } of items.slice(frontier.size - this.read)) {
      if (!places.has(stream)) places.set(stream, { revision, leaf: frontier.size });
      frontier.push(leafHash(hash), 0, completed);
      if (frontier.size % BLOCK > 0) continue;
      for (const [name, place] of places)
        changes.put('LogPlace', { id: `${place.leaf}`, stream: name, ...place });
      places.clear();
      const { size, peaks } = frontier;
      put(`mark ${size}`, mark);
      put('saved', {
        store: this.journal.store.identity,
        size,
        peaks,
        last: { stream, revision, hash },
      } satisfies Saved);
    }
    if (changes.writes.size > 0) await this.models.commit(changes);
    Object.assign(this, { frontier, places, position, read: this.read + items.length });
    return more || this.next !== 'go on';
  }

  private async resume(): Promise<void> {
    const row = this.next === 'load' ? await this.models.get('LogNode', 'saved') : undefined;
    const saved = row && (JSON.parse(row.value) as Saved);
    const usable = saved && (await this.isOfThisLog(saved)) ? saved : undefined;
    if (saved && !usable) {
      const changes = new Changes(this.models);
      changes.clear('LogNode');
      changes.clear('LogPlace');
      await this.models.commit(changes);
    }
    const frontier = new Frontier(usable?.size, usable?.peaks);
    const { position, index: read } = await this.markOf(frontier.size);
    Object.assign(this, { frontier, places: new Map(), position, read, next: 'go on' });
  }

  /** A log that was restored from a backup may not hold the event that the saved tree ends with. */
  private async isOfThisLog({ store, last }: Saved): Promise<boolean> {
    if (store !== this.journal.store.identity) return false;
    const [record] = await this.journal.store.read(last.stream, last.revision, 1);
    return record?.hash === last.hash;
  }

  private async markOf(first: number): Promise<Mark> {
    return first === 0 ? { position: START, index: 0 } : this.stored<Mark>(`mark ${first}`);
  }

  private async block(first: number): Promise<StoredRecord[]> {
    const records: StoredRecord[] = [];
    let { position, index } = await this.markOf(first);
    for (let more = true; more && index < first + BLOCK;) {
      const page = await this.journal.store.readAll(position, { limit: first + BLOCK - index });
      records.push(...page.items.slice(Math.max(0, first - index), first + BLOCK - index));
      index += page.items.length;
      ({ position, more } = page);
    }
    return records;
  }

  private async stored<Value>(id: string): Promise<Value> {
    const row = await this.models.get('LogNode', id);
    if (!row) throw this.lost();
    return JSON.parse(row.value) as Value;
  }
}
