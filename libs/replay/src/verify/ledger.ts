import Sqlite from 'better-sqlite3';

const IN_MEMORY = 50_000;

/** A map that moves to a temporary file as it grows, so that memory does not grow with the log. */
export class Ledger<Value> {
  private readonly recent = new Map<string, Value>();
  private readonly room: number;
  private disk: { db: Sqlite.Database; get: Sqlite.Statement; put: Sqlite.Statement } | undefined;

  constructor(room = IN_MEMORY) {
    this.room = room;
  }

  get(key: string): Value | undefined {
    const value = this.recent.get(key);
    if (value !== undefined || !this.disk) return value;
    const stored = this.disk.get.get(key) as string | undefined;
    return stored === undefined ? undefined : (JSON.parse(stored) as Value);
  }

  set(key: string, value: Value): void {
    if (this.recent.set(key, value).size > this.room) this.spill();
  }

  *values(): Generator<Value> {
    if (!this.disk) return yield* this.recent.values();
    this.spill();
    for (const stored of this.disk.db.prepare('SELECT value FROM ledger').pluck().iterate())
      yield JSON.parse(stored as string) as Value;
  }

  close(): void {
    this.disk?.db.close();
  }

  private spill(): void {
    if (!this.disk) {
      // With no name, SQLite keeps the database in a file that it removes itself.
      const db = new Sqlite('').exec('CREATE TABLE ledger (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID');
      const get = db.prepare('SELECT value FROM ledger WHERE key = ?').pluck();
      this.disk = { db, get, put: db.prepare('REPLACE INTO ledger VALUES (?, ?)') };
    }
    const { db, put } = this.disk;
    db.transaction(() => this.recent.forEach((value, key) => put.run(key, JSON.stringify(value))))();
    this.recent.clear();
  }
}
