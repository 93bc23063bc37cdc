import type { PrismaClient } from './generated/sqlite/client.ts';
import type { Statement } from './statements.ts';
import type { Column, Table, Values } from './tables.ts';

/** A commit goes ahead only if this row still has this token, or is still absent. */
export interface Expectation {
  table: 'Checkpoint' | 'StreamSnapshot';
  id: string;
  token: string | undefined;
}

export interface Transaction {
  expected?: Expectation;
  cleared: Iterable<Table>;
  statements: Statement[];
}

/** What differs between SQLite and PostgreSQL. */
export interface Database {
  get(table: Table, id: string, columns: readonly Column[]): Promise<Values | undefined>;
  /** False if the expectation did not hold, in which case nothing was written. */
  write(transaction: Transaction): Promise<boolean>;
  connectPrisma(): Promise<PrismaClient>;
  ping(): Promise<void>;
  close(): Promise<void>;
}
