import { hash } from 'node:crypto';
import {
  ContentKeys,
  EventStore,
  type Page,
  type Position,
  type ReadAllOptions,
  type StoredRecord,
} from '@charter/event-log';
import type { Database } from '../../../libs/read-models/src/database.ts';
import type { Network } from './network.ts';
import { thisHost, type Host } from './scheduler.ts';

const unused = (): never => {
  throw new Error('The simulation has no use for this');
};

/** The log, in memory on a host that never crashes. Every read and append crosses the network. */
export class SimulatedStore extends EventStore {
  readonly identity = 'simulated';
  readonly records: StoredRecord[] = [];
  conflicts = 0;
  private readonly streams = new Map<string, StoredRecord[]>();
  private readonly watchers = new Set<() => void>();
  seal = unused;
  receive = unused;
  close = unused;

  constructor(
    private readonly host: Host,
    private readonly network: Network,
  ) {
    super();
  }

  append(records: readonly StoredRecord[]): Promise<'appended' | 'conflict'> {
    const [{ stream, revision, id }] = records as [StoredRecord];
    return this.network.ask(this.host, { kind: 'append', about: stream, again: () => this.host }, () => {
      const held = this.streams.get(stream) ?? [];
      if (held[revision]?.id === id) return 'appended';
      if (held.length !== revision) return (this.conflicts++, 'conflict');
      this.streams.set(stream, [...held, ...records]);
      this.records.push(...records);
      for (const wake of this.watchers) wake();
      return 'appended';
    });
  }

  read(stream: string, from: number, limit: number): Promise<StoredRecord[]> {
    return this.network.ask(
      this.host,
      { kind: 'read', about: stream },
      () => this.streams.get(stream)?.slice(from, from + limit) ?? [],
    );
  }

  readAll(after: Position, { limit, types }: ReadAllOptions): Promise<Page<StoredRecord>> {
    return this.network.ask(this.host, { kind: 'read' }, () => {
      const end = Math.min(Number(after) + limit, this.records.length);
      const items = this.records
        .slice(Number(after), end)
        .filter(({ type }) => types?.includes(type) ?? true);
      return { items, position: String(end), more: end < this.records.length };
    });
  }

  async changed(after: Position): Promise<void> {
    if (Number(after) < this.records.length) return;
    const follower = thisHost();
    await new Promise<void>((resolve) => {
      const wake = () => (this.watchers.delete(wake), follower.after(1, resolve));
      this.watchers.add(wake);
    });
  }
}

/** Each key follows from its name, and none is ever destroyed. */
export class DerivedKeys extends ContentKeys {
  ensure = async (id: string) => hash('sha256', id, 'buffer');
  find = this.ensure;
  destroy = unused;
}

/** Enough of a database for checkpoints. No stream here grows long enough to have a snapshot. */
export function checkpointTable(rows: Map<unknown, Record<string, unknown>>): Database {
  return {
    get: async (table, id) => (table === 'Checkpoint' ? rows.get(id) : undefined),
    async write({ statements }) {
      for (const row of statements.flatMap((statement) => statement.rows)) rows.set(row.id, row);
      return true;
    },
    connectPrisma: unused,
    ping: unused,
    close: unused,
  };
}
