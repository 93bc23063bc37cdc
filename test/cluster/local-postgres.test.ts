import { expect, test } from '@jest/globals';
import pg from 'pg';
import { createTestDatabase } from '../../infra/local/postgres.mjs';

test('a test database needs its password, and is gone once dropped', async () => {
  const { url, drop } = await createTestDatabase();
  const client = new pg.Client(url);
  await client.connect();
  expect((await client.query('SHOW listen_addresses')).rows).toEqual([{ listen_addresses: '127.0.0.1' }]);
  await client.end();
  const guess = Object.assign(new URL(url), { password: 'wrong' }).href;
  await expect(new pg.Client(guess).connect()).rejects.toThrow('password authentication failed');
  await drop();
  await expect(new pg.Client(url).connect()).rejects.toThrow('does not exist');
});
