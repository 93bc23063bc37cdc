import { Problem } from '@charter/contracts';
import type { PhasedStore } from './phased-store.ts';

/** Opens the store that a URL names, creating the log if there is none. Only that store's driver is loaded. */
export async function openEventStore(url: string): Promise<PhasedStore> {
  const [, scheme = '', rest = ''] = /^([^:]*):(.+)$/.exec(url.trim()) ?? [];
  switch (scheme.toLowerCase()) {
    case 'sqlite':
      return (await import('./sqlite.ts')).SqliteStore.open(rest);
    case 'postgres':
    case 'postgresql':
      return (await import('./postgres.ts')).PostgresStore.open(`postgres:${rest}`);
    case 'esdb':
    case 'esdb+discover':
      return (await import('./esdb.ts')).EsdbStore.open(`${scheme.toLowerCase()}:${rest}`);
    default:
      throw new Problem(
        'invalid',
        "The event log's URL must be sqlite:PATH, or start with postgres://, esdb:// or esdb+discover://.",
      );
  }
}
