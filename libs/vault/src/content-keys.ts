import { randomBytes } from 'node:crypto';
import { setImmediate as yieldToLoop } from 'node:timers/promises';
import { Problem } from '@charter/contracts';
import { ContentKeys } from '@charter/event-log';
import { LRUCache } from 'lru-cache';
import type { Keyring } from './keyring.ts';
import { PAGE, type Row, type Rows } from './rows.ts';

export class WrappedKeys extends ContentKeys {
  private readonly rows: Rows;
  private readonly ring: Keyring;
  readonly #cache = new LRUCache<string, Promise<Buffer>>({ max: 10_000 });
  /** The ids that the next commit will cover. */
  private gathering: { ids: Set<string>; keys: Promise<Map<string, Buffer>> } | undefined;

  constructor(rows: Rows, ring: Keyring) {
    super();
    this.rows = rows;
    this.ring = ring;
  }

  ensure(id: string): Promise<Buffer> {
    let key = this.#cache.get(id);
    if (!key) {
      key = this.gather(id);
      this.#cache.set(id, key);
      key.catch(() => this.#cache.delete(id));
    }
    return key;
  }

  async find(id: string): Promise<Buffer | undefined> {
    return (await this.findAll([id]))[0];
  }

  /** Only a tombstone means erased. A key that is simply absent means that this is the wrong vault. */
  override async findAll(ids: string[]): Promise<(Buffer | undefined)[]> {
    const rows = new Map<string, Row>();
    for (let from = 0; from < ids.length; from += PAGE)
      for (const row of await this.rows.find('content', ids.slice(from, from + PAGE))) rows.set(row.id, row);
    return ids.map((id) => {
      const row = rows.get(id);
      if (row) return row.value ? this.ring.open(row) : undefined;
      throw new Problem(
        'internal',
        `The vault has no key for ${id}. Restore the vault that belongs with this log.`,
      );
    });
  }

  async destroy(id: string): Promise<void> {
    await this.rows.replace([{ kind: 'content', id, wrapper: null, value: null }]);
    this.#cache.delete(id);
  }

  private async gather(id: string): Promise<Buffer> {
    if (!this.gathering || this.gathering.ids.size === PAGE) {
      const ids = new Set<string>();
      const keys = yieldToLoop().then(() => {
        if (this.gathering?.ids === ids) this.gathering = undefined;
        return this.commit([...ids]);
      });
      this.gathering = { ids, keys };
    }
    this.gathering.ids.add(id);
    return (await this.gathering.keys).get(id)!;
  }

  /** The first writer's key wins. A destroyed id keeps the fresh key, which is never stored. */
  private async commit(ids: string[]): Promise<Map<string, Buffer>> {
    this.ring.reload();
    const keys = new Map<string, Buffer>(ids.map((id) => [id, randomBytes(32)]));
    const inserted = await this.rows.insert([...keys].map(([id, key]) => this.ring.seal(id, key)));
    const taken = ids.filter((id) => !inserted.has(id));
    for (const row of taken.length > 0 ? await this.rows.find('content', taken) : []) {
      if (row.value) keys.set(row.id, this.ring.open(row));
    }
    return keys;
  }
}
