import { setTimeout as sleep } from 'node:timers/promises';
import type { EventStore, Position } from './store.ts';

/** The least time between looks at a busy log. After a quiet spell the look is immediate. */
const SPACING_MS = 20;
const LOOK_AHEAD = 4_000;
/** A reader that has been carried past other events is let go this often, so that it can save its place. */
const CARRY_MS = 1_000;

interface Reader {
  position: Position;
  types: readonly string[];
  carriedSince?: number;
  release(): void;
}

/**
 * Watches the log for all the readers of a process that want only some types of event. Those at one position share
 * a single read, and sleep on while it finds nothing of theirs, so a busy log costs no more for having many readers.
 */
export class Lookout {
  readonly #store: EventStore;
  readonly #readers = new Set<Reader>();
  #watching = false;
  /** Ends the current wait for the log to change, which covers only the readers that it began with. */
  #interrupt: (() => void) | undefined;

  constructor(store: EventStore) {
    this.#store = store;
  }

  /**
   * Resolves when the log is worth reading again, or when the signal aborts. No event of these types lies between
   * `after` and the position that it gives.
   */
  wait(after: Position, types: readonly string[], signal: AbortSignal): Promise<Position> {
    if (signal.aborted) return Promise.resolve(after);
    return new Promise((resolve) => {
      const release = (): void => {
        signal.removeEventListener('abort', release);
        this.#readers.delete(reader);
        if (this.#readers.size === 0) this.#interrupt?.();
        resolve(reader.position);
      };
      const reader: Reader = { position: after, types, release };
      const covered = this.#readers.values().some(({ position }) => position === after);
      signal.addEventListener('abort', release);
      this.#readers.add(reader);
      if (!this.#watching) void this.#watch();
      else if (!covered) this.#interrupt?.();
    });
  }

  async #watch(): Promise<void> {
    this.#watching = true;
    for (let lookedAt = -Infinity; this.#readers.size > 0;) {
      try {
        await this.#changed();
        const early = lookedAt + SPACING_MS - performance.now();
        if (early > 0 && this.#readers.size > 0) await sleep(early);
        lookedAt = performance.now();
        const groups = Map.groupBy(this.#readers, ({ position }) => position);
        await Promise.all([...groups].map(([position, readers]) => this.#look(position, readers)));
      } catch {
        // Their own reads will report the failure.
        for (const reader of [...this.#readers]) reader.release();
      }
    }
    this.#watching = false;
  }

  async #changed(): Promise<void> {
    const over = new AbortController();
    const positions = new Set(this.#readers.values().map(({ position }) => position));
    try {
      await new Promise<void>((resolve, reject) => {
        this.#interrupt = resolve;
        for (const position of positions) this.#store.changed(position, over.signal).then(resolve, reject);
      });
    } finally {
      this.#interrupt = undefined;
      // Giving a reason spares the making of an exception.
      over.abort(null);
    }
  }

  async #look(from: Position, readers: Reader[]): Promise<void> {
    const types = [...new Set(readers.flatMap((reader) => reader.types))];
    const { items, position, more } = await this.#store.readAll(from, { limit: LOOK_AHEAD, types });
    const found = new Set(items.map(({ type }) => type));
    const now = performance.now();
    for (const reader of readers) {
      if (reader.types.some((type) => found.has(type))) reader.release();
      else if (position !== from) {
        reader.position = position;
        // One that has fallen behind catches up by itself, and shows as lagging meanwhile.
        if (more || now - (reader.carriedSince ??= now) >= CARRY_MS) reader.release();
      }
    }
  }
}
