import { logger } from '@charter/telemetry';
import pg from 'pg';
import type { Database, Transaction } from './database.ts';
import type { PrismaClient } from './generated/sqlite/client.ts';
import { CREATE_HISTORY, pendingScripts, READ_HISTORY, type AppliedMigration } from './migrations.ts';
import { assignments, namesOf, onConflict, type Statement } from './statements.ts';
import type { Column, Table, Values } from './tables.ts';

const TYPES = { String: 'text', Int: 'int8', Float: 'float8', Boolean: 'bool', Bytes: 'bytea' };
const LOCK = 'SELECT pg_advisory_xact_lock(hashtextextended($1, 0))';

/** For statements whose time grows with the table. */
const lengthy = (text: string): pg.QueryConfig => ({ text, query_timeout: 3_600_000 }) as pg.QueryConfig;

export async function openPostgres(url: string): Promise<Database> {
  const database = new PostgresDatabase(url);
  try {
    await database.migrate();
  } catch (error) {
    await database.close();
    throw error;
  }
  return database;
}

/** Each column travels as one array, so a statement takes any number of rows. */
function sqlOf(statement: Statement): string {
  const { kind, table, columns } = statement;
  const arrays = `unnest(${columns.map(({ type }, index) => `$${index + 1}::${TYPES[type]}[]`).join()})`;
  if (kind === 'remove') return `DELETE FROM "${table}" WHERE id = ANY($1::text[])`;
  if (kind === 'update') {
    return `UPDATE "${table}" SET ${assignments(statement, (name) => `given."${name}"`)}
      FROM ${arrays} AS given (${namesOf(columns)}) WHERE "${table}".id = given.id`;
  }
  return `INSERT INTO "${table}" (${namesOf(columns)}) SELECT * FROM ${arrays} ${onConflict(statement)}`;
}

class PostgresDatabase implements Database {
  private readonly pool: pg.Pool;

  constructor(url: string) {
    this.pool = new pg.Pool({
      connectionString: url,
      max: 6,
      connectionTimeoutMillis: 5_000,
      query_timeout: 30_000,
      // A replica that vanishes in a transaction must not keep the checkpoint locked against the others.
      idle_in_transaction_session_timeout: 30_000,
    });
    // A broken connection also fails its query, if it has one. Unheard, the event would end the process.
    this.pool.on('connect', (client) => client.on('error', () => {}));
    this.pool.on('error', ({ message }) => logger.warn(`The read models lost a connection: ${message}`));
  }

  migrate(): Promise<void> {
    return this.inTransaction(async (client) => {
      await client.query(LOCK, ['charter_migrations']);
      await client.query(CREATE_HISTORY);
      const history = await client.query<AppliedMigration>(READ_HISTORY);
      for (const script of pendingScripts('postgres', history.rows)) await client.query(lengthy(script));
    });
  }

  async get(table: Table, id: string, columns: readonly Column[]): Promise<Values | undefined> {
    const [row] = (
      await this.pool.query<Values>(`SELECT ${namesOf(columns)} FROM "${table}" WHERE id = $1`, [id])
    ).rows;
    if (!row) return undefined;
    for (const { name, type } of columns) {
      if (type === 'Int' && row[name] !== null) row[name] = Number(row[name]);
    }
    return row;
  }

  write({ expected, cleared, statements }: Transaction): Promise<boolean> {
    return this.inTransaction(async (client) => {
      if (expected) {
        // A row lock would not cover a row that is still absent.
        await client.query(LOCK, [`${expected.table}/${expected.id}`]);
        const { rows } = await client.query(`SELECT token FROM "${expected.table}" WHERE id = $1`, [
          expected.id,
        ]);
        if (rows[0]?.token !== expected.token) return false;
      }
      for (const table of cleared) await client.query(lengthy(`DELETE FROM "${table}"`));
      for (const statement of statements) {
        const arrays = statement.columns.map(({ name }) => statement.rows.map((row) => row[name]));
        await client.query(sqlOf(statement), arrays);
      }
      return true;
    });
  }

  async connectPrisma(): Promise<PrismaClient> {
    const [{ PrismaClient: Client }, { PrismaPg }] = await Promise.all([
      import('./generated/postgres/client.ts'),
      import('@prisma/adapter-pg'),
    ]);
    // Both clients come from the same models. SQLite's type is the subset that both can run.
    return new Client({ adapter: new PrismaPg(this.pool) }) as unknown as PrismaClient;
  }

  async ping(): Promise<void> {
    await this.pool.query('SELECT 1');
  }

  close(): Promise<void> {
    return this.pool.end();
  }

  private async inTransaction<Result>(work: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
    const client = await this.pool.connect();
    try {
      await client.query('BEGIN ISOLATION LEVEL READ COMMITTED');
      const result = await work(client);
      await client.query('COMMIT');
      client.release();
      return result;
    } catch (error) {
      // Dropping the connection rolls back, whatever state it is in.
      client.release(true);
      throw error;
    }
  }
}
