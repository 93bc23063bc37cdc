import { closeSync, mkdirSync, openSync, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import type { Database, Transaction } from './database.ts';
import type { PrismaClient } from './generated/sqlite/client.ts';
import { CREATE_HISTORY, pendingScripts, READ_HISTORY, type AppliedMigration } from './migrations.ts';
import { assignments, namesOf, onConflict, type Statement } from './statements.ts';
import type { Column, Table, Values } from './tables.ts';

export async function openSqlite(path: string): Promise<Database> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  if (!existsSync(path)) closeSync(openSync(path, 'a', 0o600));
  const db = new Sqlite(path);
  try {
    await enterWalMode(db);
    // A power cut may lose the last batches, but each takes its checkpoint with it.
    db.pragma('synchronous = NORMAL');
    db.pragma('secure_delete = ON');
    db.pragma('wal_autocheckpoint = 4000');
    db.transaction(() => {
      db.exec(CREATE_HISTORY);
      const history = db.prepare<[], AppliedMigration>(READ_HISTORY).all();
      for (const script of pendingScripts('sqlite', history)) db.exec(script);
    }).immediate();
  } catch (error) {
    db.close();
    throw error;
  }
  return new SqliteDatabase(db);
}

/** When two processes switch a new file at once, SQLite fails one of them without waiting. */
async function enterWalMode(db: Sqlite.Database): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return void db.pragma('journal_mode = WAL');
    } catch (error) {
      if ((error as { code?: string }).code !== 'SQLITE_BUSY' || attempt === 10) throw error;
      await sleep(10 * attempt);
    }
  }
}

function sqlOf(statement: Statement): string {
  const { kind, table, columns } = statement;
  if (kind === 'remove') return `DELETE FROM "${table}" WHERE id = ?`;
  if (kind === 'update') return `UPDATE "${table}" SET ${assignments(statement, () => '?')} WHERE id = ?`;
  const places = columns.map(() => '?').join();
  return `INSERT INTO "${table}" (${namesOf(columns)}) VALUES (${places}) ${onConflict(statement)}`;
}

class SqliteDatabase implements Database {
  private readonly db: Sqlite.Database;
  private readonly prepared = new Map<string, Sqlite.Statement>();
  private readonly transaction: Sqlite.Transaction<(transaction: Transaction) => boolean>;

  constructor(db: Sqlite.Database) {
    this.db = db;
    this.transaction = db.transaction((transaction) => this.run(transaction));
  }

  async get(table: Table, id: string, columns: readonly Column[]): Promise<Values | undefined> {
    const row = this.prepare(`SELECT ${namesOf(columns)} FROM "${table}" WHERE id = ?`).get(id) as
      Values | undefined;
    if (!row) return undefined;
    for (const { name, type } of columns) {
      if (type === 'Boolean' && row[name] !== null) row[name] = row[name] === 1;
    }
    return row;
  }

  async write(transaction: Transaction): Promise<boolean> {
    return this.transaction.immediate(transaction);
  }

  async connectPrisma(): Promise<PrismaClient> {
    const [{ PrismaClient }, { PrismaBetterSqlite3 }] = await Promise.all([
      import('./generated/sqlite/client.ts'),
      import('@prisma/adapter-better-sqlite3'),
    ]);
    const client = new PrismaClient({ adapter: new PrismaBetterSqlite3({ url: this.db.name }) });
    // `startsWith` and `contains` then heed case, as they do on PostgreSQL.
    await client.$executeRaw`PRAGMA case_sensitive_like = ON`;
    return client;
  }

  async ping(): Promise<void> {
    this.prepare('SELECT 1 FROM charter_migrations LIMIT 1').get();
  }

  async close(): Promise<void> {
    this.db.close();
  }

  private run({ expected, cleared, statements }: Transaction): boolean {
    if (expected) {
      const token = this.prepare(`SELECT token FROM "${expected.table}" WHERE id = ?`)
        .pluck()
        .get(expected.id);
      if (token !== expected.token) return false;
    }
    for (const table of cleared) this.db.exec(`DELETE FROM "${table}"`);
    for (const statement of statements) {
      const prepared = this.prepare(sqlOf(statement));
      for (const row of statement.rows) {
        prepared.run(...statement.columns.map(({ name }) => bound(row[name])));
      }
    }
    return true;
  }

  private prepare(sql: string): Sqlite.Statement {
    let statement = this.prepared.get(sql);
    if (!statement) this.prepared.set(sql, (statement = this.db.prepare(sql)));
    return statement;
  }
}

function bound(value: unknown): unknown {
  return typeof value === 'boolean' ? Number(value) : value;
}
