import { expect, test } from '@jest/globals';
import pg from 'pg';
import { afterTest, newLog, open, readToEnd, record } from '../../testing/logs.ts';
import { PostgresConnection } from './postgres-connection.ts';

async function connect(url: string) {
  const client = new pg.Client(url);
  await client.connect();
  afterTest(() => client.end());
  return client;
}

test('a later append cannot become visible before an open transaction that came first', async () => {
  const url = await newLog('postgres');
  const [store, slow, observer] = [await open(url), await connect(url), await connect(url)];
  await store.append([record('first', 0)]);
  await slow.query(`BEGIN; SELECT charter_log.append(
    'live', '{slow}', '{0}', '{1}', ARRAY[gen_random_uuid()], '{noted}', '{hash}', '{2}', '{NULL}', '{}')`);
  const later = store.append([record('later', 0)]);
  const blocked = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
  while (!(await observer.query(blocked)).rowCount);
  const before = await readToEnd(store);
  await slow.query('COMMIT');
  await later;
  const after = await readToEnd(store, {}, before.position);
  expect([before, after].map(({ items }) => items.map((each) => each.stream))).toEqual([
    ['first'],
    ['slow', 'later'],
  ]);
});

test('commits stay durable whatever defaults the URL sets', async () => {
  const options = '-c synchronous_commit=off -c default_transaction_isolation=serializable';
  const db = new PostgresConnection(`${await newLog('postgres')}?options=${encodeURIComponent(options)}`);
  afterTest(() => db.close());
  const settings = `SELECT current_setting('synchronous_commit'), current_setting('transaction_isolation')`;
  expect(await db.query(settings)).toEqual([['on', 'read committed']]);
});

test('carries on when the server ends its connections', async () => {
  const url = await newLog('postgres');
  const [store, admin] = [await open(url), await connect(url)];
  await store.append([record('a', 0)]);
  await admin.query(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid()`);
  expect(await store.append([record('a', 1)])).toBe('appended');
});

test('a wrong password is named as the cause, and not shown', async () => {
  const url = Object.assign(new URL(await newLog('postgres')), { password: 'hunter2' });
  const error = await open(url.href).catch((error) => error);
  expect(error.message).toContain('password authentication failed');
  expect(error.message).not.toContain('hunter2');
});
