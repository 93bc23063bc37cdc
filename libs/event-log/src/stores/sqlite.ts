import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import type { Page, Position, ReadAllOptions, StoredRecord } from '../store.ts';
import { GroupCommit, type Append } from './group-commit.ts';
import { HeadWatch } from './head-watch.ts';
import { outage } from './outage.ts';
import { PhasedStore, type LogState, type Outcome, type Phase } from './phased-store.ts';
import { RecentRecords } from './recent.ts';
import { FACT_COLUMNS, toPage, toRecord, type Row } from './rows.ts';
import { PAGE_BYTES } from './sizes.ts';

// Content comes last, so that reading the other columns never touches its overflow pages.
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS log_state (identity TEXT NOT NULL, phase TEXT NOT NULL, origin TEXT) STRICT;
  CREATE TABLE IF NOT EXISTS records (
    position INTEGER PRIMARY KEY,
    stream TEXT NOT NULL,
    revision INTEGER NOT NULL,
    id TEXT NOT NULL,
    type TEXT NOT NULL,
    hash TEXT NOT NULL,
    data TEXT NOT NULL,
    content BLOB,
    UNIQUE (stream, revision)
  ) STRICT`;

const POLL_MS = 20;
/** SQLite waits for a lock with the event loop stopped, so it waits briefly and `patiently` does the rest. */
const BLOCKING_WAIT_MS = 10;
const LOCK_WAIT_MS = 5000;

interface Commit {
  outcomes: Outcome[];
  inserted: StoredRecord[];
  head: number;
}

export class SqliteStore extends PhasedStore {
  readonly identity: string;
  readonly #db: Database.Database;
  readonly #sql: ReturnType<typeof prepare>;
  readonly #group = new GroupCommit((appends) => this.#commit(appends, 'live'));
  readonly #watch = new HeadWatch(async () => BigInt(this.#head()), POLL_MS);
  readonly #recent = new RecentRecords();
  readonly #insertAll: Database.Transaction<(appends: Append[], phase: Phase) => Commit>;

  static open(file: string): Promise<SqliteStore> {
    const path = resolve(file);
    return patiently(path, () => {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      // Closing any descriptor of a file drops this process's locks on it, so an existing one is not opened.
      if (!existsSync(path)) writeFileSync(path, '', { flag: 'a', mode: 0o600 });
      const db = new Database(path, { timeout: BLOCKING_WAIT_MS });
      try {
        // SQLite gives the -wal and -shm files the same mode.
        chmodSync(path, 0o600);
        return new SqliteStore(db);
      } catch (error) {
        db.close();
        throw error;
      }
    });
  }

  constructor(db: Database.Database) {
    super();
    db.pragma('journal_mode = WAL');
    db.pragma('synchronous = FULL');
    db.pragma('fullfsync = ON');
    // Busy streams rewrite the same index pages, so rarer checkpoints copy less and sync less.
    db.pragma('wal_autocheckpoint = 4000');
    db.pragma('journal_size_limit = 33554432');
    db.transaction(() => {
      db.exec(SCHEMA);
      db.prepare(
        `INSERT INTO log_state SELECT ?, 'new', NULL WHERE NOT EXISTS (SELECT 1 FROM log_state)`,
      ).run(randomUUID());
    }).immediate();
    this.#db = db;
    this.#sql = prepare(db);
    this.identity = db.prepare('SELECT identity FROM log_state').pluck().get() as string;
    this.#insertAll = db.transaction((appends: Append[], phase: Phase) => {
      const allowed = this.#sql.phase.get() === phase;
      const inserted: StoredRecord[] = [];
      const outcomes = appends.map((records) => (allowed ? this.#insert(records, inserted) : 'refused'));
      return { outcomes, inserted, head: this.#head() };
    });
  }

  changed(after: Position, signal: AbortSignal): Promise<void> {
    return this.#watch.wait(BigInt(after), signal);
  }

  protected state(): Promise<LogState> {
    return patiently(this.#db.name, () => this.#sql.state.get() as LogState);
  }

  protected async move(from: Phase, to: LogState): Promise<void> {
    await patiently(this.#db.name, () => this.#sql.move.run(to.phase, to.origin, from));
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

  protected readStream(stream: string, from: number, limit: number): Promise<StoredRecord[]> {
    return patiently(this.#db.name, () => this.#sql.stream.all(stream, from, from + limit).map(toRecord));
  }

  protected readPage(
    after: Position,
    { limit, types, content }: ReadAllOptions,
  ): Promise<Page<StoredRecord>> {
    return patiently(this.#db.name, () => {
      const head = this.#head();
      const from = Number(after);
      const to = Math.min(head, from + limit);
      const recent = content ? undefined : this.#recent.between(from, to);
      if (recent) {
        const items = types ? recent.filter(({ type }) => types.includes(type)) : recent;
        return { items, position: String(to), more: to < head };
      }
      if (from >= head) return { items: [], position: after, more: false };
      const select = content ? this.#sql.pageWithContent : this.#sql.page;
      const rows: Row[] = [];
      let bytes = 0;
      for (const row of select.iterate({ from, to, types: types ? JSON.stringify(types) : null })) {
        rows.push(row);
        bytes += row[6].length + (row[7]?.length ?? 0);
        if (bytes >= PAGE_BYTES) break;
      }
      return toPage(rows, { after, limit, head, bytes });
    });
  }

  protected async disconnect(): Promise<void> {
    this.#watch.stop();
    this.#db.close();
  }

  #head(): number {
    return this.#sql.head.get() ?? 0;
  }

  #commit(appends: Append[], phase: Phase): Promise<Outcome[]> {
    return patiently(this.#db.name, () => {
      const { outcomes, inserted, head } = this.#insertAll.immediate(appends, phase);
      this.commits += 1;
      this.#recent.add(inserted, head);
      this.#watch.advance(BigInt(head));
      return outcomes;
    });
  }

  #insert(records: Append, inserted: StoredRecord[]): Outcome {
    const first = records[0] as StoredRecord;
    if ((this.#sql.lastRevision.get(first.stream) ?? -1) + 1 !== first.revision) {
      const repeated = records.every(({ stream, revision, id }) => this.#sql.id.get(stream, revision) === id);
      return repeated ? 'appended' : 'conflict';
    }
    for (const { stream, revision, id, type, hash, data, content } of records) {
      this.#sql.insert.run(stream, revision, id, type, hash, data, content ?? null);
    }
    inserted.push(...records);
    return 'appended';
  }
}

/** The `+` hides a parameter's value from the planner, which would otherwise compile the statement on every run. */
function prepare(db: Database.Database) {
  const page = (content: string): Database.Statement<[object], Row> =>
    db
      .prepare<[object], Row>(
        `SELECT ${FACT_COLUMNS}, ${content} FROM records WHERE position > +@from AND position <= +@to
         AND (@types IS NULL OR type IN (SELECT value FROM json_each(@types))) ORDER BY position`,
      )
      .raw();
  return {
    state: db.prepare('SELECT phase, origin FROM log_state'),
    phase: db.prepare('SELECT phase FROM log_state').pluck(),
    move: db.prepare('UPDATE log_state SET phase = ?, origin = ? WHERE phase = ?'),
    head: db.prepare<[], number | null>('SELECT max(position) FROM records').pluck(),
    lastRevision: db
      .prepare<[string], number | null>('SELECT max(revision) FROM records WHERE stream = +?')
      .pluck(),
    id: db.prepare('SELECT id FROM records WHERE stream = +? AND revision = +?').pluck(),
    insert: db.prepare('INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)'),
    stream: db
      .prepare<[string, number, number], Row>(
        `SELECT ${FACT_COLUMNS}, content FROM records
         WHERE stream = +? AND revision >= +? AND revision < +? ORDER BY revision`,
      )
      .raw(),
    page: page('NULL'),
    pageWithContent: page('content'),
  };
}

/** Runs `work`, again for as long as another process holds the lock that it needs. */
async function patiently<Result>(path: string, work: () => Result): Promise<Result> {
  let deadline: number | undefined;
  for (;;) {
    try {
      return work();
    } catch (error) {
      const busy = String((error as { code?: unknown }).code).startsWith('SQLITE_BUSY');
      deadline ??= performance.now() + LOCK_WAIT_MS;
      if (!busy || performance.now() > deadline) throw outage(`SQLite file ${path}`, error);
      await sleep(1);
    }
  }
}
