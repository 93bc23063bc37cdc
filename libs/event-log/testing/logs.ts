import { randomBytes, randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach } from '@jest/globals';
import { createTestDatabase } from '../../../infra/local/postgres.mjs';
import { hashOf } from '../src/envelope.ts';
import { START, type EventStore, type ReadAllOptions, type StoredRecord } from '../src/store.ts';
import { openEventStore } from '../src/stores/index.ts';
import { startEsdbServer } from './esdb-server.ts';

export const KINDS = ['sqlite', 'postgres', 'esdb'] as const;
export type Kind = (typeof KINDS)[number];

const cleanUps: (() => unknown)[] = [];

afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

export function afterTest(cleanUp: () => unknown): void {
  cleanUps.push(cleanUp);
}

/** The URL of a new, empty log that lasts for one test. */
export async function newLog(kind: Kind): Promise<string> {
  if (kind === 'sqlite') {
    const dir = await mkdtemp(join(tmpdir(), 'charter-log-'));
    afterTest(() => rm(dir, { recursive: true }));
    return `sqlite:${join(dir, 'data', 'log.db')}`;
  }
  if (kind === 'postgres') {
    const { url, drop } = await createTestDatabase();
    afterTest(drop);
    return url;
  }
  const real = process.env.CHARTER_TEST_ESDB_URL;
  if (real) return `${real}${real.includes('?') ? '&' : '?'}log=test_${randomBytes(8).toString('hex')}`;
  const { url, stop } = await startEsdbServer();
  afterTest(stop);
  return url;
}

export async function open(url: string): ReturnType<typeof openEventStore> {
  const store = await openEventStore(url);
  afterTest(() => store.close());
  return store;
}

export function record(stream: string, revision: number, fields: Partial<StoredRecord> = {}): StoredRecord {
  const id = randomUUID();
  const data = fields.data ?? JSON.stringify({ id });
  return { stream, revision, id, type: 'noted', data, hash: hashOf(data), ...fields };
}

export async function readToEnd(store: EventStore, options: Partial<ReadAllOptions> = {}, from = START) {
  const items: StoredRecord[] = [];
  for (let position = from; ;) {
    const page = await store.readAll(position, { limit: 1000, content: true, ...options });
    items.push(...page.items);
    position = page.position;
    if (!page.more) return { items, position };
  }
}

/** Records in a form that is quick to compare, however large they are. */
export function digests(records: readonly StoredRecord[]): string[] {
  return records.map(({ stream, revision, id, type, hash, data, content }) =>
    [stream, revision, id, type, hash, hashOf(data), content && hashOf(content.toString('base64'))]
      .map(String)
      .join(' '),
  );
}
