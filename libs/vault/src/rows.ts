import { outageOf } from '@charter/event-log';

/** Each kind is sealed by the key file of the same name. */
export const KINDS = ['content', 'secrets'] as const;
export type Kind = (typeof KINDS)[number];

export interface SealedRow {
  kind: Kind;
  id: string;
  /** The id of the key that seals the value. */
  wrapper: string;
  value: Buffer;
}

export type Row = SealedRow | { kind: Kind; id: string; wrapper: null; value: null };

/** One durable SQL connection. Statements mark their parameters with `?`, and each is atomic. */
export interface Connection {
  table: string;
  /** The dialect's name for the type of bytes. */
  blob: string;
  query<Result>(sql: string, parameters: unknown[]): Promise<Result[]>;
  close(): Promise<void>;
}

/** The most rows that one statement takes or gives. */
export const PAGE = 500;

/** The vault's one table, in SQL that both dialects share. It sees only ciphertext. */
export class Rows {
  private readonly sql: Connection;
  private readonly table: string;

  constructor(sql: Connection) {
    this.sql = sql;
    this.table = sql.table;
  }

  find(kind: Kind, ids: string[]): Promise<Row[]> {
    const places = ids.map(() => '?').join();
    return this.query(`SELECT * FROM ${this.table} WHERE kind = ? AND id IN (${places})`, [kind, ...ids]);
  }

  /** Every row of a kind in the order of their ids, a page at a time. */
  async *pages(kind: Kind): AsyncGenerator<Row[]> {
    const sql = `SELECT * FROM ${this.table} WHERE kind = ? AND id > ? ORDER BY id LIMIT ${PAGE}`;
    for (let after = ''; ;) {
      const page = await this.query<Row>(sql, [kind, after]);
      if (page.length > 0) yield page;
      if (page.length < PAGE) return;
      after = page.at(-1)!.id;
    }
  }

  /** Skips rows that exist already, and gives the ids of the others. */
  async insert(rows: Row[]): Promise<Set<string>> {
    const inserted = await this.write(rows, 'DO NOTHING');
    return new Set(inserted.map(({ id }) => id));
  }

  async replace(rows: Row[]): Promise<void> {
    await this.write(rows, 'DO UPDATE SET wrapper = excluded.wrapper, value = excluded.value');
  }

  /** Skips rows that have been changed or destroyed since they were read. Gives the number of the others. */
  async reseal(kind: Kind, pairs: { old: SealedRow; next: SealedRow }[]): Promise<number> {
    const blob = `CAST(? AS ${this.sql.blob})`;
    const changed = await this.query(
      `WITH given (name, was, sealer, sealed) AS (VALUES ${pairs.map(() => `(?, ${blob}, ?, ${blob})`).join()})
       UPDATE ${this.table} SET wrapper = given.sealer, value = given.sealed FROM given
       WHERE kind = ? AND id = given.name AND value = given.was RETURNING id`,
      [...pairs.flatMap(({ old, next }) => [old.id, old.value, next.wrapper, next.value]), kind],
    );
    return changed.length;
  }

  async remove(kind: Kind, id: string): Promise<boolean> {
    const sql = `DELETE FROM ${this.table} WHERE kind = ? AND id = ? RETURNING id`;
    return (await this.query(sql, [kind, id])).length > 0;
  }

  /** The keys in use. It takes one step through the index for each, however many rows there are. */
  async wrappers(kind: Kind): Promise<string[]> {
    const sql = `SELECT wrapper FROM ${this.table} WHERE kind = ? AND wrapper > ? ORDER BY wrapper LIMIT 1`;
    const found: string[] = [];
    for (;;) {
      const [next] = await this.query<SealedRow>(sql, [kind, found.at(-1) ?? '']);
      if (!next) return found;
      found.push(next.wrapper);
    }
  }

  private query<Result>(sql: string, parameters: unknown[]): Promise<Result[]> {
    return this.sql
      .query<Result>(sql, parameters)
      .catch((error: unknown) => Promise.reject(outageOf('The vault', error)));
  }

  /** Between racing writers, sorted rows are locked in the same order and so cannot deadlock. */
  private write(rows: Row[], onConflict: string): Promise<{ id: string }[]> {
    return this.query(
      `INSERT INTO ${this.table} (kind, id, wrapper, value) VALUES ${rows.map(() => '(?, ?, ?, ?)').join()}
       ON CONFLICT (kind, id) ${onConflict} RETURNING id`,
      rows
        .toSorted((a, b) => (a.id < b.id ? -1 : 1))
        .flatMap(({ kind, id, wrapper, value }) => [kind, id, wrapper, value]),
    );
  }
}
