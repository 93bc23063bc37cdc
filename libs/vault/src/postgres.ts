import { logger } from '@charter/telemetry';
import pg from 'pg';
import type { Connection } from './rows.ts';

const TABLE = 'charter_vault.sealed';

/** Sent as one query, so it is one transaction and the lock lasts to its end. */
const SCHEMA = `
  SELECT pg_advisory_xact_lock(hashtextextended('charter_vault', 0));
  CREATE SCHEMA IF NOT EXISTS charter_vault;
  CREATE TABLE IF NOT EXISTS ${TABLE} (
    kind TEXT COLLATE "C", id TEXT COLLATE "C", wrapper TEXT COLLATE "C", value BYTEA, PRIMARY KEY (kind, id)
  );
  CREATE INDEX IF NOT EXISTS sealed_by_wrapper ON ${TABLE} (kind, wrapper);`;

export async function connectPostgres(url: string): Promise<Connection> {
  const pool = new pg.Pool({
    connectionString: url,
    max: 3,
    connectionTimeoutMillis: 5_000,
    query_timeout: 10_000,
    // Content is encrypted under a key as soon as its commit returns, whatever the server's default is.
    options: '-c synchronous_commit=on',
  });
  pool.on('error', ({ message }) => logger.warn(`The vault lost a connection: ${message}`));
  try {
    const { rows } = await pool.query('SELECT to_regclass($1) AS found', [TABLE]);
    if (!rows[0].found) await pool.query(SCHEMA);
  } catch (error) {
    await pool.end();
    throw error;
  }
  return {
    table: TABLE,
    blob: 'BYTEA',
    async query<Result>(sql: string, parameters: unknown[]): Promise<Result[]> {
      let place = 0;
      const numbered = sql.replaceAll('?', () => `$${++place}`);
      return (await pool.query(numbered, parameters)).rows as Result[];
    },
    close: () => pool.end(),
  };
}
