import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import Database from 'better-sqlite3';
import { afterTest, newLog, open, readToEnd, record } from '../../testing/logs.ts';
import { MAX_WAITING_APPENDS } from './phased-store.ts';
import { SqliteStore } from './sqlite.ts';

async function existingFile() {
  const url = await newLog('sqlite');
  await (await open(url)).close();
  return { url, path: url.slice('sqlite:'.length) };
}

async function reopened() {
  const db = new Database((await existingFile()).path);
  const store = new SqliteStore(db);
  afterTest(() => store.close());
  return { db, store };
}

test('a reopened log still syncs every commit', async () => {
  const { db } = await reopened();
  expect(db.pragma('journal_mode', { simple: true })).toBe('wal');
  expect(db.pragma('synchronous', { simple: true })).toBe(2);
});

test('only the owner can read its files', async () => {
  const { url, path } = await existingFile();
  await (await open(url)).append([record('a', 0)]);
  const modes = readdirSync(dirname(path)).map((name) => statSync(join(dirname(path), name)).mode & 0o777);
  expect(modes).toEqual([0o600, 0o600, 0o600]);
});

test('a full disk rejects the whole append, and the store works once there is room', async () => {
  const { db, store } = await reopened();
  db.pragma('max_page_count = 20');
  const records = [record('a', 0), record('a', 1, { content: randomBytes(200_000) })];
  await expect(store.append(records)).rejects.toMatchObject({
    code: 'unavailable',
    message: expect.stringContaining('full'),
  });
  expect((await readToEnd(store)).items).toEqual([]);
  db.pragma('max_page_count = 1000');
  expect(await store.append(records)).toBe('appended');
  expect(await store.read('a', 0, 10)).toHaveLength(2);
});

test("waits for another process's lock without stopping reads, and survives its crash", async () => {
  const { url, path } = await existingFile();
  const store = await open(url);
  const written = [record('a', 0), record('a', 1)];
  await store.append([written[0]]);
  const script = `
    globalThis.db = new (require('better-sqlite3'))(process.argv[1]);
    db.exec("BEGIN IMMEDIATE; INSERT INTO records VALUES (NULL, 'a', 1, 'x', 'x', 'x', 'x', NULL)");
    console.log('locked');
    process.stdin.resume();`;
  const other = spawn(process.execPath, ['-e', script, path]);
  afterTest(() => other.kill());
  await once(other.stdout, 'data');
  const appending = store.append([written[1]]);
  await new Promise((resolve) => setImmediate(resolve));
  expect(await store.read('a', 0, 10)).toEqual([written[0]]);
  other.kill('SIGKILL');
  expect(await appending).toBe('appended');
  expect(await store.read('a', 0, 10)).toEqual(written);
});

test('turns away appends past the bound, until the backlog has cleared', async () => {
  const store = await open(await newLog('sqlite'));
  const accepted = Array.from({ length: MAX_WAITING_APPENDS }, (_, index) =>
    store.append([record('a', index)]),
  );
  await expect(store.append([record('b', 0)])).rejects.toThrow('too many writes');
  expect(new Set(await Promise.all(accepted))).toEqual(new Set(['appended']));
  expect(await store.append([record('b', 0)])).toBe('appended');
});

test('names a file that is not a database, and leaves it alone', async () => {
  const { url, path } = await existingFile();
  writeFileSync(path, 'my notes\n'.repeat(100));
  await expect(open(url)).rejects.toThrow(`${path}) is unavailable: file is not a database`);
  expect(readFileSync(path, 'utf8')).toBe('my notes\n'.repeat(100));
});
