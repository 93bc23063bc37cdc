import { randomUUID } from 'node:crypto';
import type { Event, EventType } from '@charter/contracts';
import { START, type Journal } from '@charter/event-log';
import { logger } from '@charter/telemetry';
import { Changes } from './changes.ts';
import { BATCH, CHECKPOINT_MS, Follower } from './follower.ts';
import type { ReadModels } from './read-models.ts';
import type { Row, Table } from './tables.ts';

const GATHER_MS = 40;
/** How long an older release leaves a newer one's tables alone, so that a rolling upgrade is no tug of war. */
const STAND_ASIDE_MS = 60_000;

export interface ProjectionDefinition<Type extends EventType = EventType> {
  name: string;
  /** Raise it when `apply` changes its meaning. The tables are then rebuilt. */
  version: number;
  /** The tables that it alone writes. A rebuild empties them. */
  tables: readonly Table[];
  types?: readonly Type[];
  /** May run more than once for an event, so it must do nothing but describe changes. */
  apply(event: Event<Type>, changes: Changes): void | Promise<void>;
  /** Runs after the commit, in the one replica that made it. */
  committed?(events: Event<Type>[]): void;
}

type Checkpoint = Row<'Checkpoint'>;

/** Keeps tables in step with the log. Each event takes effect once, however many replicas run. */
export class Projection<Type extends EventType = EventType> extends Follower {
  private readonly definition: ProjectionDefinition<Type>;
  private readonly readModels: ReadModels;
  private readonly watchers = new Set<() => void>();
  /** The checkpoint that `position` continues from. The position runs ahead over events of other types. */
  private known: Checkpoint | undefined;
  private savedAt = -Infinity;
  private supersededAt: number | undefined;
  private rebuildsAsked = 0;
  private rebuildsBegun = 0;
  /** How often this replica has known the tables to be emptied, and whether they have been filled again since. */
  private emptyings = 0;
  private refilling = false;

  constructor(definition: ProjectionDefinition<Type>, journal: Journal, readModels: ReadModels) {
    super(`projection ${definition.name}`, journal, definition.types);
    this.definition = definition;
    this.readModels = readModels;
  }

  /** Resolves after the checkpoint next moves, by any replica, or when the signal aborts. */
  advanced(signal: AbortSignal): Promise<void> {
    if (signal.aborted) return Promise.resolve();
    return new Promise((resolve) => {
      const done = (): void => {
        this.watchers.delete(done);
        signal.removeEventListener('abort', done);
        resolve();
      };
      this.watchers.add(done);
      signal.addEventListener('abort', done);
    });
  }

  /** Empties the tables and applies the whole log again. Gives the number of events applied. */
  async rebuild(): Promise<number> {
    this.rebuildsAsked++;
    await this.nextPass();
    return this.known?.applied ?? 0;
  }

  /** For a reader that stays long after its `sync`. It looks again if a rebuild took the rows from under it. */
  async whole<Answer>(look: () => Promise<Answer>): Promise<Answer> {
    for (;;) {
      while (this.refilling) await this.sync();
      const { emptyings } = this;
      const answer = look();
      await answer.catch(() => {});
      if (emptyings === this.emptyings) return answer;
    }
  }

  protected gatherFor(): number {
    return GATHER_MS;
  }

  protected async step(): Promise<boolean> {
    const more = await this.advance();
    this.refilling &&= more;
    return more;
  }

  private noteEmptying(): void {
    this.emptyings++;
    this.refilling = true;
  }

  private async advance(): Promise<boolean> {
    const { version, tables, types } = this.definition;
    const { rebuildsAsked } = this;
    const stored = await this.readModels.get('Checkpoint', this.title);
    const base = this.usable(stored) && rebuildsAsked === this.rebuildsBegun ? stored : undefined;
    if (base && base.token !== this.known?.token) this.moveTo(base);

    const { items, position, more } = await this.journal.readAll(base ? this.position : START, BATCH, types);
    const events = items as Event<Type>[];
    const saved = position === base?.position || performance.now() - this.savedAt < CHECKPOINT_MS;
    if (base && events.length === 0 && saved) {
      this.position = position;
      return more;
    }

    const changes = new Changes(this.readModels);
    if (stored && !base) this.noteEmptying();
    if (!base) for (const table of tables) changes.clear(table);
    if (!(await this.apply(events, changes, stored))) return true;
    const next: Checkpoint = {
      id: this.title,
      token: randomUUID(),
      store: this.journal.store.identity,
      version,
      position,
      applied: (base?.applied ?? 0) + events.length,
    };
    changes.put('Checkpoint', next);
    const expected = { table: 'Checkpoint', id: this.title, token: stored?.token } as const;
    if (!(await this.readModels.commit(changes, expected)))
      return more || !base || !(await this.covered(next));

    if (stored && !base) logger.info(`Rebuilding the ${this.title} from the log`);
    this.rebuildsBegun = rebuildsAsked;
    this.savedAt = performance.now();
    this.moveTo(next);
    if (events.length > 0) this.definition.committed?.(events);
    return more;
  }

  /** False if it failed over rows that another replica was changing meanwhile. */
  private async apply(
    events: Event<Type>[],
    changes: Changes,
    from: Checkpoint | undefined,
  ): Promise<boolean> {
    try {
      for (const event of events) {
        const pending = this.definition.apply(event, changes);
        if (pending) await pending;
      }
      return true;
    } catch (error) {
      if ((await this.readModels.get('Checkpoint', this.title))?.token === from?.token) throw error;
      return false;
    }
  }

  /** Whether the replica that won a race got at least as far, so that losing again and again starves nobody. */
  private async covered({ applied }: Checkpoint): Promise<boolean> {
    const stored = await this.readModels.get('Checkpoint', this.title);
    if (!stored || !this.usable(stored) || stored.applied < applied) return false;
    this.moveTo(stored);
    return true;
  }

  private usable(stored: Checkpoint | undefined): boolean {
    const { version } = this.definition;
    if (this.known && stored && stored.version > version) {
      this.supersededAt ??= performance.now();
      if (performance.now() - this.supersededAt < STAND_ASIDE_MS) {
        throw new Error(`A newer release of Charter has taken over the ${this.title}`);
      }
    } else this.supersededAt = undefined;
    return stored?.version === version && stored.store === this.journal.store.identity;
  }

  private moveTo(checkpoint: Checkpoint): void {
    if (checkpoint.applied < (this.known?.applied ?? 0)) this.noteEmptying();
    this.known = checkpoint;
    this.position = checkpoint.position;
    for (const watcher of [...this.watchers]) watcher();
  }
}
