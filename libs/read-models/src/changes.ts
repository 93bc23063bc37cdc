import { storedId, storedValue, TABLES } from './tables.ts';
import type { Fields, NewRow, Row, Table, Values } from './tables.ts';

type Counts = Record<string, number>;

export type Increments<T extends Table> = {
  [Name in keyof Row<T> as Row<T>[Name] extends number ? Name : never]?: number;
};

/** Everything that a batch does to one row. */
export type Write =
  | { kind: 'put'; row: Values }
  | { kind: 'remove' }
  /** If the row exists, `set` and then `add` apply to it. If not, `otherwise` is inserted, if there is one. */
  | { kind: 'update'; set: Values; add: Counts; otherwise?: Values };

interface Reader {
  get<T extends Table>(table: T, id: string): Promise<Row<T> | undefined>;
}

/** A batch of writes, which coalesce to one for each row. */
export class Changes {
  readonly writes = new Map<Table, Map<string, Write>>();
  /** Tables to empty before the writes. */
  readonly cleared = new Set<Table>();
  private readonly stored: Reader;

  constructor(stored: Reader) {
    this.stored = stored;
  }

  /** Inserts the row, or replaces the one with its id. */
  put<T extends Table>(table: T, row: NewRow<T>): void {
    const values = wholeRow(table, row);
    this.of(table).set(values.id as string, { kind: 'put', row: values });
  }

  /** Does nothing if there is no such row. `null` empties a column and `undefined` leaves it alone. */
  patch<T extends Table>(table: T, id: string, fields: Fields<T>): void {
    const write = this.pending(table, storedId(table, id));
    if (write.kind === 'remove') return;
    for (const column of TABLES[table]) {
      const { name } = column;
      const given = (fields as Values)[name];
      if (given === undefined || name === 'id') continue;
      const value = storedValue(table, column, given);
      if (write.kind === 'put') write.row[name] = value;
      else {
        write.set[name] = value;
        delete write.add[name];
        if (write.otherwise) write.otherwise[name] = value;
      }
    }
  }

  remove(table: Table, id: string): void {
    this.of(table).set(storedId(table, id), { kind: 'remove' });
  }

  /** Inserts `seed` if no row has its id, and then adds the increments in either case. */
  add<T extends Table>(table: T, seed: NewRow<T>, increments: Increments<T>): void {
    const id = storedId(table, (seed as Values).id as string);
    const counts = Object.entries(increments as Partial<Counts>);
    const write = this.pending(table, id);
    let row: Values;
    if (write.kind === 'put') row = write.row;
    else if (write.kind === 'update') row = write.otherwise ??= wholeRow(table, seed);
    else this.of(table).set(id, { kind: 'put', row: (row = wholeRow(table, seed)) });

    for (const [name, count] of counts) {
      if (!count) continue;
      increase(row, name, count);
      if (write.kind === 'update') increase(name in write.set ? write.set : write.add, name, count);
    }
  }

  clear(table: Table): void {
    this.cleared.add(table);
    this.writes.delete(table);
  }

  /** The row as it will be once this batch is committed. */
  async get<T extends Table>(table: T, id: string): Promise<Row<T> | undefined> {
    const write = this.writes.get(table)?.get(storedId(table, id));
    if (write?.kind === 'remove') return undefined;
    if (write?.kind === 'put') return { ...write.row } as Row<T>;
    const stored = this.cleared.has(table) ? undefined : await this.stored.get(table, id);
    if (!write) return stored;
    if (!stored) return write.otherwise && ({ ...write.otherwise } as Row<T>);
    const row: Values = { ...stored, ...write.set };
    for (const [name, count] of Object.entries(write.add)) increase(row, name, count);
    return row as Row<T>;
  }

  private of(table: Table): Map<string, Write> {
    let writes = this.writes.get(table);
    if (!writes) this.writes.set(table, (writes = new Map()));
    return writes;
  }

  private pending(table: Table, id: string): Write {
    const writes = this.of(table);
    let write = writes.get(id);
    if (!write) writes.set(id, (write = { kind: 'update', set: {}, add: {} }));
    return write;
  }
}

function wholeRow(table: Table, given: Values): Values {
  const row: Values = {};
  for (const column of TABLES[table]) row[column.name] = storedValue(table, column, given[column.name]);
  return row;
}

function increase(values: Values, name: string, count: number): void {
  values[name] = ((values[name] as number | undefined) ?? 0) + count;
}
