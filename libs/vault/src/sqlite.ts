import { closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { LRUCache } from 'lru-cache';
import type { Connection } from './rows.ts';

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS sealed (
    kind TEXT NOT NULL, id TEXT NOT NULL, wrapper TEXT, value BLOB, PRIMARY KEY (kind, id)
  ) STRICT;
  CREATE INDEX IF NOT EXISTS sealed_by_wrapper ON sealed (kind, wrapper);`;

export function connectSqlite(path: string): Connection {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  if (!existsSync(path)) closeSync(openSync(path, 'a', 0o600));
  const db = new Sqlite(path);
  // A write-ahead log would keep copies of destroyed keys. A rollback journal is emptied at each commit.
  db.pragma('journal_mode = TRUNCATE');
  db.pragma('synchronous = FULL');
  db.pragma('secure_delete = ON');
  db.transaction(() => db.exec(SCHEMA)).immediate();

  const statements = new LRUCache<string, Sqlite.Statement>({
    max: 64,
    memoMethod: (sql) => db.prepare(sql),
  });
  return {
    table: 'sealed',
    blob: 'BLOB',
    query: async <Result>(sql: string, parameters: unknown[]) =>
      statements.memo(sql).all(parameters) as Result[],
    close: async () => void db.close(),
  };
}
