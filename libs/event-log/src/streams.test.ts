import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { byService, LIMITS, Problem } from '@charter/contracts';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import Database from 'better-sqlite3';
import { hashOf, Journal, START, Streams } from './index.ts';
import { openEventStore } from './stores/index.ts';

const decider = {
  version: 1,
  initial: () => ({ count: 0, closed: new Map() }),
  evolve(state, event) {
    folded++;
    state.closed.set(event.facts.token, state.count++);
    return state;
  },
  closed: (state) => state.closed,
};
const draft = (token, content?) => ({
  type: 'token.revoked',
  by: byService('test', 'w'),
  facts: { token },
  content,
});
const next = (turn) => (turn.record([draft(`t${turn.state.count}`)]), turn.state.count);
const many = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

let dir, store, journal, cache, keys, folded;
const snapshots = {
  load: async (stream) => cache.get(stream),
  revision: async (stream) => cache.get(stream)?.head.revision ?? -1,
  lookUp: async (stream, key) => cache.get(`${stream} ${key}`),
  async save(stream, snapshot, archived) {
    cache.set(stream, snapshot);
    for (const [key, value] of archived) cache.set(`${stream} ${key}`, value);
  },
};
const replica = () => new Streams(decider, journal, snapshots);

async function openLog() {
  store = await openEventStore(`sqlite:${join(dir, 'log.db')}`);
  journal = new Journal(store, {
    ensure: async (id) => keys.get(id) ?? keys.set(id, randomBytes(32)).get(id),
    find: async (id) => keys.get(id),
    findAll: async (ids) => ids.map((id) => keys.get(id)),
    destroy: async (id) => void keys.delete(id),
  });
}

/** With the log closed, since an open one serves its latest events from memory. */
async function rewrite(revision, change, rehash = true) {
  const [{ data }] = await store.read('s', revision, 1);
  await store.close();
  const db = new Database(join(dir, 'log.db'));
  const table = db
    .prepare("select tbl_name from sqlite_master where sql like '%revision%data%'")
    .pluck()
    .get();
  const edited = change(data);
  db.prepare(`update ${table} set data = ?, hash = coalesce(?, hash) where data = ?`).run(
    edited,
    rehash ? hashOf(edited) : null,
    data,
  );
  db.close();
  await openLog();
}

beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), 'charter-streams-'));
  [cache, keys, folded] = [new Map(), new Map(), 0];
  return openLog();
});
afterEach(async () => {
  await store.close();
  rmSync(dir, { recursive: true });
});

test('concurrent commands are decided in turn and share one commit', async () => {
  const streams = replica();
  const before = store.commits;
  expect(await many(100, () => streams.run('s', next))).toEqual(
    Array.from({ length: 100 }, (_, index) => index + 1),
  );
  expect(store.commits - before).toBe(1);
});

test('racing replicas never decide from the same state, and their chain verifies', async () => {
  const replicas = [replica(), replica(), replica()];
  const counts = await many(30, async (index) => [
    await replicas[index % 3].run('s', next),
    await replicas[index % 3].run('s', next),
  ]);
  expect(new Set(counts.flat()).size).toBe(60);
  expect(await replica().read('s', ({ state }) => state.count)).toBe(60);
});

test("a read, and a command that records nothing, see another replica's append", async () => {
  const [one, other] = [replica(), replica()];
  await one.run('s', next);
  await other.run('s', next);
  expect(await one.read('s', ({ state }) => state.count)).toBe(2);
  await other.run('s', next);
  expect(await one.run('s', ({ state }) => state.count)).toBe(3);
});

test('what a command records before it refuses is kept', async () => {
  const refusing = (turn) => (next(turn), Promise.reject(new Problem('forbidden', 'No')));
  await expect(replica().run('s', refusing)).rejects.toThrow('No');
  expect(await store.read('s', 0, 10)).toHaveLength(1);
});

test('an append whose reply is lost fails its commands, and the next sees what really happened', async () => {
  const streams = replica();
  const append = store.append.bind(store);
  store.append = (records) => append(records).then(() => Promise.reject(new Error('lost')));
  await expect(streams.run('s', next)).rejects.toThrow('lost');
  store.append = append;
  expect(await streams.run('s', next)).toBe(2);
});

test('a long stream loads from its snapshot, and closed things are found after the cache is deleted', async () => {
  const streams = replica();
  await many(2_500, () => streams.run('s', next));
  const find = (from) =>
    from.read('s', async ({ state, closed }) => [state.count, await closed('t7'), await closed('none')]);
  expect(await streams.read('s', ({ state }) => state.closed.size)).toBeLessThan(1_000);
  folded = 0;
  expect(await find(replica())).toEqual([2_500, 7, undefined]);
  expect(folded).toBeLessThan(1_000);
  cache.clear();
  expect(await find(streams)).toEqual([2_500, 7, undefined]);
});

test('past its bound, a queue refuses instead of growing', async () => {
  const streams = replica();
  const codes = await many(LIMITS.commandsWaitingPerStream + 5, () =>
    streams.read('s', () => 'ok').catch(({ code }) => code),
  );
  expect(codes.filter((code) => code === 'too-many')).toHaveLength(5);
});

test('destroying its key erases content, and the chain still verifies', async () => {
  await replica().run('s', (turn) =>
    turn.record([draft('a', { reason: 'private' }), draft('b', { reason: 'private' })]),
  );
  const [first, second] = [await journal.entry('s', 0), await journal.entry('s', 1)];
  expect(first.content).toEqual({ reason: 'private' });
  expect(first.event.sealed.digest).not.toBe(second.event.sealed.digest);
  await journal.keys.destroy('s');
  expect(await journal.entry('s', 0)).toEqual({ event: first.event });
  expect(await replica().read('s', ({ state }) => state.count)).toBe(2);
});

test.each([
  ['is edited', (data) => data.replace('t0', 'tX'), false, 'does not match its hash'],
  ['is edited and hashed again', (data) => data.replace('t0', 'tX'), true, 'broken at event 1'],
])('a stream does not load when an event %s', async (_, change, rehash, message) => {
  await replica().run('s', (turn) => (next(turn), next(turn)));
  await rewrite(0, change, rehash);
  await expect(replica().read('s', () => 0)).rejects.toThrow(message);
});

test.each([
  ['type', (data) => data.replace('token.revoked', 'token.minted')],
  ['version', (data) => data.replace('"v":1', '"v":9')],
])('an event of an unknown %s is a loud failure', async (_, change) => {
  await replica().run('s', next);
  await rewrite(0, change);
  await expect(journal.readAll(START, 10)).rejects.toThrow('does not know');
});
