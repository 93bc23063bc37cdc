import { Problem } from '@charter/contracts';
import type { Page, Position, ReadAllOptions, StoredRecord } from '../store.ts';
import { GroupCommit, type Append } from './group-commit.ts';
import { HeadWatch } from './head-watch.ts';
import { PhasedStore, type LogState, type Outcome, type Phase } from './phased-store.ts';
import { PostgresConnection } from './postgres-connection.ts';
import { CHANNEL, CREATE_SCHEMA } from './postgres-schema.ts';
import { FACT_COLUMNS, toPage, toRecord, type Row } from './rows.ts';
import { PAGE_BYTES } from './sizes.ts';

const POLL_MS = 250;
const HEAD = 'SELECT coalesce(max(position), 0) AS head FROM charter_log.records';

/** One statement, so the head and the rows are of one snapshot. With no rows, it gives the head alone. */
const selectPage = (content: string): string => `
  SELECT ${FACT_COLUMNS}, content, head, bytes FROM (${HEAD}) h LEFT JOIN (
    SELECT *, sum(size) OVER (ORDER BY position) AS bytes FROM (
      SELECT ${FACT_COLUMNS}, ${content} AS content,
        octet_length(data) + coalesce(octet_length(${content}), 0) AS size
      FROM charter_log.records
      WHERE position > $1 AND position <= $2 AND ($3::text[] IS NULL OR type = ANY ($3))
    ) sized
  ) r ON bytes - size < ${PAGE_BYTES} ORDER BY position`;

export class PostgresStore extends PhasedStore {
  readonly identity: string;
  readonly #db: PostgresConnection;
  readonly #group = new GroupCommit((appends) => this.#commit(appends, 'live'));
  readonly #watch = new HeadWatch(() => this.#head(), POLL_MS);

  static async open(url: string): Promise<PostgresStore> {
    const db = new PostgresConnection(url);
    try {
      const [encoding] = await one<[string]>(db, 'SHOW server_encoding');
      if (encoding !== 'UTF8' && encoding !== 'SQL_ASCII') {
        throw new Problem(
          'invalid',
          `The event log's database uses the ${encoding} encoding, which cannot hold all text. Create it with ENCODING 'UTF8'.`,
        );
      }
      await db.query(CREATE_SCHEMA);
      const [identity] = await one<[string]>(db, 'SELECT identity FROM charter_log.state');
      return new PostgresStore(db, identity);
    } catch (error) {
      await db.close();
      throw error;
    }
  }

  private constructor(db: PostgresConnection, identity: string) {
    super();
    this.#db = db;
    this.identity = identity;
  }

  changed(after: Position, signal: AbortSignal): Promise<void> {
    this.#listen();
    return this.#watch.wait(BigInt(after), signal);
  }

  protected async state(): Promise<LogState> {
    const [phase, origin] = await one<[Phase, string | null]>(
      this.#db,
      'SELECT phase, origin FROM charter_log.state',
    );
    return { phase, origin };
  }

  protected async move(from: Phase, to: LogState): Promise<void> {
    await this.#db.query('UPDATE charter_log.state SET phase = $1, origin = $2 WHERE phase = $3', [
      to.phase,
      to.origin,
      from,
    ]);
  }

  protected write(records: Append, bytes: number): Promise<Outcome> {
    return this.#group.add(records, bytes);
  }

  protected load(records: Append): Promise<Outcome[]> {
    return this.#commit(
      records.map((record) => [record]),
      'receiving',
    );
  }

  protected async readStream(stream: string, from: number, limit: number): Promise<StoredRecord[]> {
    const rows = await this.#db.query<Row>(
      `SELECT ${FACT_COLUMNS}, content FROM charter_log.records
       WHERE stream = $1 AND revision >= $2 AND revision < $3 ORDER BY revision`,
      [stream, from, Math.min(from + limit, Number.MAX_SAFE_INTEGER)],
    );
    return rows.map(toRecord);
  }

  protected async readPage(
    after: Position,
    { limit, types, content }: ReadAllOptions,
  ): Promise<Page<StoredRecord>> {
    const from = Number(after);
    const to = Math.min(from + limit, Number.MAX_SAFE_INTEGER);
    const rows = await this.#db.query<Row>(selectPage(content ? 'content' : 'NULL::bytea'), [
      from,
      to,
      types,
    ]);
    const [head, bytes] = (rows.at(-1) as Row).slice(-2) as [number, number | null];
    return toPage(bytes === null ? [] : rows, { after, limit, head, bytes: bytes ?? 0 });
  }

  protected async disconnect(): Promise<void> {
    this.#watch.stop();
    await this.#db.close();
  }

  /** Notifications only make waking quick. Polling covers whatever they miss. */
  #listen(): void {
    this.#db.listen(
      CHANNEL,
      () => void this.#watch.poll(),
      (head) => /^\d+$/.test(head) && this.#watch.advance(BigInt(head)),
    );
  }

  async #head(): Promise<bigint> {
    const [head] = await one<[number]>(this.#db, HEAD);
    this.#listen();
    return BigInt(head);
  }

  /** One round trip. Sent again after a lost reply, it knows by their ids which records it already wrote. */
  async #commit(appends: Append[], phase: Phase): Promise<Outcome[]> {
    const records = appends.flat();
    const data = records.map((record) => Buffer.from(record.data));
    const bodies = Buffer.concat(
      records.flatMap(({ content }, i) => [data[i] as Buffer, ...(content ? [content] : [])]),
    );
    const [outcomes, head] = await one<[Outcome[], number]>(
      this.#db,
      'SELECT * FROM charter_log.append($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)',
      [
        phase,
        appends.map(([first]) => first?.stream),
        appends.map(([first]) => first?.revision),
        appends.map((append) => append.length),
        records.map((record) => record.id),
        records.map((record) => record.type),
        records.map((record) => record.hash),
        data.map((bytes) => bytes.length),
        records.map((record) => record.content?.length),
        bodies,
      ],
      bodies.length + records.length * RECORD_COST_BYTES,
    );
    this.commits += 1;
    this.#watch.advance(BigInt(head));
    return outcomes;
  }
}

/** The work of inserting a row, counted as so many bytes towards the time that a commit may take. */
const RECORD_COST_BYTES = 500;

async function one<Row extends unknown[]>(
  db: PostgresConnection,
  ...query: Parameters<PostgresConnection['query']>
): Promise<Row> {
  return (await db.query<Row>(...query))[0] as Row;
}
