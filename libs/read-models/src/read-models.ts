import { Problem } from '@charter/contracts';
import { outageOf } from '@charter/event-log';
import { Changes } from './changes.ts';
import type { Database, Expectation } from './database.ts';
import type { PrismaClient } from './generated/sqlite/client.ts';
import { lazyQueries, type Queries } from './queries.ts';
import { statementsOf } from './statements.ts';
import { storedId, TABLES, type Column, type Row, type Table, type Values } from './tables.ts';

/** Tables derived from the log. Prisma describes and queries them. Writes are bulk SQL, which is far faster. */
export class ReadModels {
  readonly prisma: Queries = lazyQueries(() => this.connect());
  private readonly database: Database;
  private client: Promise<PrismaClient> | undefined;

  constructor(database: Database) {
    this.database = database;
  }

  get<T extends Table>(table: T, id: string): Promise<Row<T> | undefined> {
    return this.read(table, id, TABLES[table]) as Promise<Row<T> | undefined>;
  }

  /** Like `get`, but leaves the other columns unread. */
  pick<T extends Table, Name extends keyof Row<T>>(
    table: T,
    id: string,
    names: Name[],
  ): Promise<Pick<Row<T>, Name> | undefined> {
    const columns = TABLES[table].filter(({ name }) => names.includes(name as Name));
    return this.read(table, id, columns) as Promise<Pick<Row<T>, Name> | undefined>;
  }

  /** Writes all of the changes or none. False if the expectation did not hold. */
  commit(changes: Changes, expected?: Expectation): Promise<boolean> {
    return this.database.write({
      expected: expected && { ...expected, id: storedId(expected.table, expected.id) },
      cleared: changes.cleared,
      statements: statementsOf(changes),
    });
  }

  /** Empties every table, checkpoints and snapshots included. No service may be running. */
  async clear(): Promise<void> {
    const changes = new Changes(this);
    for (const table of Object.keys(TABLES) as Table[]) changes.clear(table);
    await this.commit(changes);
  }

  ping(): Promise<void> {
    return this.database.ping();
  }

  async close(): Promise<void> {
    await (await this.client)?.$disconnect();
    await this.database.close();
  }

  private read(table: Table, id: string, columns: readonly Column[]): Promise<Values | undefined> {
    return this.database
      .get(table, storedId(table, id), columns)
      .catch((error: unknown) => Promise.reject(outageOf('The database', error)));
  }

  private connect(): Promise<PrismaClient> {
    return (this.client ??= this.database.connectPrisma().catch((error: unknown) => {
      this.client = undefined;
      throw error;
    }));
  }
}

/** Opens `sqlite:PATH` or `postgres://…`, and applies any migrations that it lacks. */
export async function openReadModels(url: string): Promise<ReadModels> {
  const path = /^sqlite:(.+)/s.exec(url)?.[1];
  if (path) return new ReadModels(await (await import('./sqlite.ts')).openSqlite(path));
  if (/^postgres(ql)?:\/\//.test(url))
    return new ReadModels(await (await import('./postgres.ts')).openPostgres(url));
  throw new Problem('invalid', 'The URL of the read models must be sqlite:PATH or start with postgres://.');
}
