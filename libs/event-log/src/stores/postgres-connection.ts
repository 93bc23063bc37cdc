import type { Socket } from 'node:net';
import { Problem } from '@charter/contracts';
import pg from 'pg';
import { outage } from './outage.ts';

const CONNECT_MS = 3000;
const SILENCE_MS = 4000;
/** How slowly the server may digest a large statement before its silence counts as an outage. */
const BYTES_PER_MS = 2000;

// Set on each connection, because the URL, the role and the database can all change the defaults.
const SESSION = `
  SET default_transaction_isolation = 'read committed';
  SET lock_timeout = '3s';
  SET statement_timeout = '60s';
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') <> 'remote_apply'`;

/** Connections to PostgreSQL on which nothing waits for long. Every statement must be safe to repeat. */
export class PostgresConnection {
  readonly #config: pg.ClientConfig;
  readonly #pool: pg.Pool;
  readonly #password: string | undefined;
  #listener: pg.Client | undefined;
  #closed = false;

  constructor(url: string) {
    this.#config = {
      connectionString: url,
      connectionTimeoutMillis: CONNECT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
      fallback_application_name: 'charter-log',
    };
    try {
      this.#password = new pg.Client(this.#config).password ?? undefined;
    } catch (error) {
      if ((error as { syscall?: string }).syscall) throw outage('PostgreSQL', error);
      throw new Problem(
        'invalid',
        "The event log's URL is not of the form postgres://USER:PASSWORD@HOST/DATABASE. Percent-encode any special characters in the password.",
      );
    }
    this.#pool = new pg.Pool({
      ...this.#config,
      max: 6,
      // eslint-disable-next-line @typescript-eslint/no-misused-promises -- the pool awaits it, whatever its type says
      onConnect: (client) => watched(client as pg.Client, SILENCE_MS, { text: SESSION }),
    });
    // A broken connection fails its own statement, and the pool replaces it.
    this.#pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  }

  /** Rows as arrays. If the connection breaks, the statement is sent once more on another. */
  async query<Row extends unknown[]>(text: string, values: unknown[] = [], bytes = 0): Promise<Row[]> {
    for (let attempt = 1; ; attempt++) {
      let client: pg.PoolClient | undefined;
      try {
        client = await this.#pool.connect();
        const query = { text, values, rowMode: 'array', types: NUMBERS } as const;
        const { rows } = await watched(client, SILENCE_MS + bytes / BYTES_PER_MS, query);
        client.release();
        return rows as Row[];
      } catch (error) {
        client?.release(true);
        const answered = error instanceof pg.DatabaseError && !error.code?.startsWith('57P');
        if (!client || answered || attempt === 2) throw outage('PostgreSQL', error, this.#password);
      }
    }
  }

  /** Starts listening unless it already is. A failure is left for the next call to mend. */
  listen(channel: string, onListening: () => void, onMessage: (payload: string) => void): void {
    if (this.#listener || this.#closed) return;
    const client = (this.#listener = new pg.Client(this.#config));
    const drop = (): void => {
      if (this.#listener === client) this.#listener = undefined;
      client.connection.stream.destroy();
    };
    client.on('error', drop).on('notification', ({ payload }) => onMessage(payload ?? ''));
    client
      .connect()
      .then(() => watched(client, SILENCE_MS, { text: `LISTEN ${channel}` }))
      .then(onListening, drop);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#listener?.connection.stream.destroy();
    await this.#pool.end();
  }
}

const NUMBERS: pg.CustomTypesConfig = {
  getTypeParser: (id, format) =>
    id === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(id, format),
};

/** Gives up on silence, not on duration, so that a large transfer may take as long as it needs. */
async function watched(client: pg.Client, silence: number, query: pg.QueryConfig): Promise<pg.QueryResult> {
  const socket = client.connection.stream as Socket;
  const giveUp = (): void => void socket.destroy(new Error('the server did not answer in time'));
  socket.setTimeout(Math.ceil(silence)).once('timeout', giveUp);
  try {
    return await client.query(query);
  } finally {
    socket.setTimeout(0).off('timeout', giveUp);
  }
}
