import { randomBytes } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { digests, KINDS, newLog, open, readToEnd, record } from '../../testing/logs.ts';
import { MAX_APPEND_RECORDS, START, type StoredRecord } from '../store.ts';
import { openEventStore } from './index.ts';

const range = (length: number) => Array.from({ length }, (_, index) => index);
const never = () => new AbortController().signal;
const MIB = 1024 * 1024;

describe.each(KINDS)('the %s store', (kind) => {
  test('appends only at the next revision, all or none', async () => {
    const store = await open(await newLog(kind));
    expect(await store.read('a', 0, 10)).toEqual([]);
    expect((await readToEnd(store)).items).toEqual([]);
    const written = [record('a', 0), record('a', 1), record('a', 2)];
    expect(await store.append([record('a', 1)])).toBe('conflict');
    expect(await store.append(written)).toBe('appended');
    expect(await store.append([record('a', 2), record('a', 3)])).toBe('conflict');
    expect(await store.append([written[2], record('a', 3)])).toBe('conflict');
    expect(await store.append([record('a', 4)])).toBe('conflict');
    expect(await store.append(written)).toBe('appended');
    expect(await store.read('a', 0, Infinity)).toEqual(written);
    expect(await store.read('a', 1, 1)).toEqual([written[1]]);
    expect(await store.read('a', 3, 10)).toEqual([]);
    expect(await store.read('A', 0, 10)).toEqual([]);
    expect(await store.read('a\0', 0, 10)).toEqual([]);
    expect((await readToEnd(store, { limit: Infinity })).items).toEqual(written);
  });

  test('refuses a malformed append without harming those beside it', async () => {
    const store = await open(await newLog(kind));
    const malformed = [
      [],
      [record('a', -1)],
      [record('a', 0), record('b', 1)],
      [record('a', 0), record('a', 2)],
      [record('a\0', 0)],
      [record('a'.repeat(5000), 0)],
      [record('a', 0, { data: '\0' })],
      [record('a', 0, { id: 'not-a-uuid' })],
    ];
    const answers = [...malformed, [record('a', 0)]].map((each) =>
      store.append(each).catch((error) => error.code),
    );
    expect(await Promise.all(answers)).toEqual([...malformed.map(() => 'invalid'), 'appended']);
  });

  test('opens once under a race, and gives each contested revision to one writer', async () => {
    const url = await newLog(kind);
    const stores = await Promise.all(range(4).map(() => open(url)));
    expect(new Set(stores.map((store) => store.identity)).size).toBe(1);
    const winners: StoredRecord[] = [];
    for (const revision of [0, 2, 4]) {
      const rivals = range(12).map(() => [record('a', revision), record('a', revision + 1)]);
      const bystander = stores[0].append([record(`other-${revision}`, 0)]);
      const outcomes = await Promise.all(rivals.map((records, index) => stores[index % 4].append(records)));
      expect(outcomes.filter((outcome) => outcome === 'appended')).toHaveLength(1);
      expect(await bystander).toBe('appended');
      winners.push(...rivals[outcomes.indexOf('appended')]);
    }
    expect(await stores[3].read('a', 0, 100)).toEqual(winners);
  });

  test('gives back exactly the bytes that it was given', async () => {
    const store = await open(await newLog(kind));
    const stream = `it's "odd", {NULL} \\ 𝒳/$é`;
    const awkward = [
      '{"z":1,  "a":1.0,"a":1e400,\r\n"big":12345678901234567890123}',
      JSON.stringify({ nul: '\0', astral: '😀𝒳', lone: '\ud800', bom: '\ufeff', slash: '\\x41\\' }),
      '\ufeff"e\u0301 é"',
    ];
    const contents = [undefined, Buffer.alloc(0), Buffer.from(range(256))];
    const random = await fc.sample(fc.tuple(fc.json({ stringUnit: 'binary' }), fc.uint8Array()), {
      seed: 1,
      numRuns: 100,
    });
    const written = [
      ...awkward.map((data, index) => ({ data, content: contents[index] })),
      ...random.map(([data, bytes]) => ({ data, content: Buffer.from(bytes) })),
    ].map((fields, revision) => record(stream, revision, fields));
    await store.append(written);
    expect(digests(await store.read(stream, 0, 1000))).toEqual(digests(written));
    expect(digests((await readToEnd(store)).items)).toEqual(digests(written));
  });

  test('takes large appends atomically, and bounds a page by its bytes', async () => {
    const store = await open(await newLog(kind));
    const huge = [record('a', 0, { content: randomBytes(30 * MIB) })];
    const medium = (from: number) =>
      range(8).map((index) =>
        record('a', from + index, { data: `"${'é😀'.repeat(30_000)}"`, content: randomBytes(100_000) }),
      );
    const accepted = medium(1);
    expect(await store.append(huge)).toBe('appended');
    expect(await store.append(medium(0))).toBe('conflict');
    expect(await store.append(accepted)).toBe('appended');
    const written = [...huge, ...accepted];
    expect(digests(await store.read('a', 0, 100))).toEqual(digests(written));

    let page = await store.readAll(START, { limit: 1000, content: true });
    while (page.items.length === 0) page = await store.readAll(page.position, { limit: 1000, content: true });
    expect(digests(page.items)).toEqual(digests(huge));
    expect(page.more).toBe(true);
    const rest = await readToEnd(store, { content: false }, page.position);
    expect(digests(rest.items)).toEqual(digests(accepted.map((each) => ({ ...each, content: undefined }))));
  });

  test('takes the most records that an append may hold, and refuses more', async () => {
    const store = await open(await newLog(kind));
    const fields = { type: 'a-type-with-a-name-that-is-rather-long', content: randomBytes(100) };
    const records = range(MAX_APPEND_RECORDS + 1).map((revision) => record('a', revision, fields));
    await expect(store.append(records)).rejects.toMatchObject({ code: 'too-large' });
    expect(await store.append(records.slice(0, -1))).toBe('appended');
    expect(digests(await store.read('a', MAX_APPEND_RECORDS - 2, 10))).toEqual(
      digests(records.slice(-3, -1)),
    );
  });

  test('pages in the order of acknowledgement, and moves past other types', async () => {
    const store = await open(await newLog(kind));
    const written = range(24).map((index) =>
      record(`s${index % 3}`, Math.floor(index / 3), {
        type: index > 20 ? 'rare' : 'common',
        content: Buffer.from('c'),
      }),
    );
    for (const each of written) await store.append([each]);
    for (const limit of [1, 5, 24]) {
      expect(digests((await readToEnd(store, { limit })).items)).toEqual(digests(written));
    }
    const first = await store.readAll(START, { limit: 10, types: ['rare'] });
    expect(first).toMatchObject({ items: [], more: true });
    const rare = await readToEnd(
      store,
      { limit: 10, types: ['rare', 'absent'], content: false },
      first.position,
    );
    expect(rare.items).toEqual(written.slice(21).map(({ content, ...facts }) => facts));
    expect((await readToEnd(store, { types: [] })).items).toEqual([]);
    expect((await readToEnd(store, {}, rare.position)).items).toEqual([]);
  });

  test('never lets a follower pass a commit that finishes late', async () => {
    const url = await newLog(kind);
    const [follower, ...writers] = await Promise.all(range(4).map(() => open(url)));
    const writing = writers.map(async (writer, index) => {
      for (const revision of range(30)) {
        const content = randomBytes(index === 0 && revision % 10 === 0 ? 2 * MIB : 10);
        await writer.append([record(`s${index}`, revision, { content })]);
      }
    });
    const seen: StoredRecord[] = [];
    for (let position = START; seen.length < 90;) {
      await follower.changed(position, never());
      const page = await follower.readAll(position, { limit: 7 });
      seen.push(...page.items);
      position = page.position;
    }
    await Promise.all(writing);
    expect(seen).toEqual((await readToEnd(follower, { content: false })).items);
  });

  test('wakes a follower for a write, an abort or closing', async () => {
    const url = await newLog(kind);
    const [store, other] = [await open(url), await open(url)];
    let { position } = await readToEnd(store);
    for (const [revision, writer] of [store, other].entries()) {
      let woken = false;
      const waiting = store.changed(position, never()).then(() => (woken = true));
      await store.read('a', 0, 1);
      // A shared server's own events may wake it early.
      if (!process.env.CHARTER_TEST_ESDB_URL) expect(woken).toBe(false);
      await writer.append([record('a', revision)]);
      await waiting;
      await store.changed(position, never());
      ({ position } = await readToEnd(store));
    }
    const abort = new AbortController();
    const [aborted, closed] = [store.changed(position, abort.signal), store.changed(position, never())];
    abort.abort();
    await aborted;
    await store.close();
    await closed;
    await expect(store.read('a', 0, 1)).rejects.toMatchObject({ code: 'unavailable' });
  });

  test('keeps its records, positions and identity over a restart', async () => {
    const url = await newLog(kind);
    const before = await open(url);
    await before.append([record('a', 0)]);
    const { position } = await readToEnd(before);
    const last = record('a', 1);
    const inFlight = before.append([last]);
    await before.close();
    expect(await inFlight).toBe('appended');
    const after = await open(url);
    expect((await readToEnd(after, {}, position)).items).toEqual([last]);
    expect(after.identity).toBe(before.identity);
    expect((await open(await newLog(kind))).identity).not.toBe(before.identity);
  });

  test('once sealed, holds every acknowledged append and takes no other', async () => {
    const url = await newLog(kind);
    const [writer, sealer] = [await open(url), await open(url)];
    const acknowledged = [record('a', 0)];
    await writer.append(acknowledged);
    const refusal = (async () => {
      for (;;) {
        const next = record('a', acknowledged.length);
        await writer.append([next]);
        acknowledged.push(next);
      }
    })().catch((error) => error);
    await sealer.seal();
    const { items } = await readToEnd(sealer);
    expect((await refusal).message).toContain('sealed');
    expect(items.slice(0, acknowledged.length)).toEqual(acknowledged);
    const later = await open(url);
    await expect(later.append([record('b', 0)])).rejects.toThrow('sealed');
    expect(await later.read('b', 0, 1)).toEqual([]);
  });
});

describe.each(['sqlite', 'postgres'] as const)('group commit in the %s store', (kind) => {
  test('appends of one turn share a commit, in order, whatever their conflicts', async () => {
    const store = await open(await newLog(kind));
    const appends = [
      record('a', 0),
      record('a', 0),
      record('a', 1),
      ...range(50).map((index) => record(`s${index}`, 0)),
    ];
    const outcomes = await Promise.all(appends.map((each) => store.append([each])));
    expect(outcomes).toEqual(appends.map((_, index) => (index === 1 ? 'conflict' : 'appended')));
    expect(store.commits).toBe(1);
    expect((await readToEnd(store)).items).toEqual(appends.toSpliced(1, 1));
  });
});

test.each([
  '',
  'sqlite:',
  'mysql://user:hunter2@127.0.0.1/log',
  'postgres://user:hunter2@127.0.0.1:port/log',
  'esdb://user:hunter2@',
  'esdb://user:hunter2%@127.0.0.1',
  'esdb://user:hunter2@127.0.0.1?tls=perhaps',
  'esdb://user:hunter2@127.0.0.1?log=a-b',
])('the URL "%s" is refused without being repeated', async (url) => {
  await expect(openEventStore(url)).rejects.toMatchObject({
    code: 'invalid',
    message: expect.not.stringContaining('hunter2'),
  });
});
