import type { Changes, Write } from './changes.ts';
import { TABLES, type Column, type Table, type Values } from './tables.ts';

/** One kind of write to many rows of a table. Each row has a value for each of `columns`. */
export interface Statement {
  kind: 'remove' | 'update' | 'put' | 'seed';
  table: Table;
  /** For an update, the id comes last. */
  columns: readonly Column[];
  /** The columns that an update adds to. It sets the others. */
  added: readonly string[];
  rows: Values[];
}

/** Groups a batch into few statements. Seeds come after updates, because they hold their increments already. */
export function statementsOf(changes: Changes): Statement[] {
  return [...changes.writes].flatMap(([table, writes]) => tableStatements(table, writes));
}

function tableStatements(table: Table, writes: Map<string, Write>): Statement[] {
  const all = TABLES[table];
  const key = all.filter(({ name }) => name === 'id');
  const statement = (
    kind: Statement['kind'],
    columns: readonly Column[],
    added: string[] = [],
  ): Statement => ({
    kind,
    table,
    columns,
    added,
    rows: [],
  });
  const [removes, puts, seeds] = [statement('remove', key), statement('put', all), statement('seed', all)];
  const updates = new Map<string, Statement>();

  for (const [id, write] of writes) {
    if (write.kind === 'put') puts.rows.push(write.row);
    else if (write.kind === 'remove') removes.rows.push({ id });
    else {
      if (write.otherwise) seeds.rows.push(write.otherwise);
      const row = { ...write.set, ...write.add };
      const added = Object.keys(write.add);
      const shape = `${Object.keys(row).join()}+${added.join()}`;
      if (shape === '+') continue;
      if (!updates.has(shape)) {
        updates.set(shape, statement('update', [...all.filter(({ name }) => name in row), ...key], added));
      }
      row.id = id;
      updates.get(shape)!.rows.push(row);
    }
  }
  return [removes, puts, ...updates.values(), seeds].filter(({ rows }) => rows.length > 0);
}

export function namesOf(columns: readonly Column[]): string {
  return columns.map(({ name }) => `"${name}"`).join(', ');
}

/** The SET list of an update, given how the dialect names a column's new value. */
export function assignments({ table, columns, added }: Statement, value: (name: string) => string): string {
  return columns
    .filter(({ name }) => name !== 'id')
    .map(({ name }) => `"${name}" = ${added.includes(name) ? `"${table}"."${name}" + ` : ''}${value(name)}`)
    .join(', ');
}

export function onConflict(statement: Statement): string {
  const replaced = statement.kind === 'put' && assignments(statement, (name) => `excluded."${name}"`);
  return `ON CONFLICT (id) DO ${replaced ? `UPDATE SET ${replaced}` : 'NOTHING'}`;
}
