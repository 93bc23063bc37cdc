import { hash } from 'node:crypto';
import { Problem } from '@charter/contracts';
import { MIGRATIONS } from './generated/migrations.ts';

export interface AppliedMigration {
  name: string;
  checksum: string;
}

export const CREATE_HISTORY =
  'CREATE TABLE IF NOT EXISTS charter_migrations (name TEXT PRIMARY KEY, checksum TEXT NOT NULL)';
export const READ_HISTORY = 'SELECT name, checksum FROM charter_migrations';

/** The scripts still to run. Migrations from a later release are let be, so that an upgrade can roll. */
export function pendingScripts(dialect: 'sqlite' | 'postgres', history: AppliedMigration[]): string[] {
  return MIGRATIONS.flatMap(({ name, [dialect]: sql }) => {
    const checksum = hash('sha256', sql);
    const applied = history.find((migration) => migration.name === name);
    if (!applied) return [sql, `INSERT INTO charter_migrations VALUES ('${name}', '${checksum}')`];
    if (applied.checksum === checksum) return [];
    throw new Problem(
      'conflict',
      `The read models were made by a build of Charter with another migration ${name}. ` +
        'Start with empty read models: they are rebuilt from the log. Keep the log, the vault and the keys.',
    );
  });
}
