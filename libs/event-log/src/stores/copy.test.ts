import { randomBytes } from 'node:crypto';
import { EVENT_VERSIONS } from '@charter/contracts';
import { describe, expect, test } from '@jest/globals';
import { afterTest, digests, KINDS, newLog, open, readToEnd, record } from '../../testing/logs.ts';
import { startRelay } from '../../testing/relay.ts';
import type { EventStore, StoredRecord } from '../store.ts';
import { copyLog } from './index.ts';

const [[type, v]] = Object.entries(EVENT_VERSIONS);

/** Makes each stream's next record, chained to the one before. */
function chains() {
  const heads = new Map<string, StoredRecord>();
  return (stream: string, bytes = 20) => {
    const head = heads.get(stream);
    const revision = (head?.revision ?? -1) + 1;
    const data = JSON.stringify({ stream, revision, type, v, previous: head?.hash ?? null, facts: '\0😀' });
    heads.set(
      stream,
      record(stream, revision, { type, data, content: bytes ? randomBytes(bytes) : undefined }),
    );
    return heads.get(stream) as StoredRecord;
  };
}

async function sourceOf(count: number, bytes = (index: number) => index % 3) {
  const source = await open(await newLog('sqlite'));
  const next = chains();
  const written = Array.from({ length: count }, (_, index) => next(`s${index % 7}`, bytes(index)));
  await Promise.all(written.map((each) => source.append([each])));
  return { source, written, next };
}

const contents = async (store: EventStore) => digests((await readToEnd(store)).items);

const interrupt = () => {
  throw new Error('interrupted');
};

test('a log moves from SQLite to PostgreSQL to EventStoreDB and back, unchanged', async () => {
  const made = await sourceOf(60, (index) => (index === 30 ? 1_500_000 : index));
  let source = made.source;
  for (const kind of ['postgres', 'esdb', 'sqlite'] as const) {
    const target = await open(await newLog(kind));
    expect(await copyLog(source, target)).toEqual({ records: made.written.length });
    expect(await contents(target)).toEqual(digests(made.written));
    made.written.push(made.next('s0'));
    await expect(source.append(made.written.slice(-1))).rejects.toThrow('sealed');
    expect(await target.append(made.written.slice(-1))).toBe('appended');
    source = target;
  }
});

describe.each(KINDS)('copying to %s', (kind) => {
  test('an interrupted copy is unusable, and carries on with what was written since', async () => {
    const { source, written, next } = await sourceOf(2100);
    const url = await newLog(kind);
    const bystander = await open(url);
    await bystander.read('s0', 0, 1);
    await expect(copyLog(source, await open(url), interrupt)).rejects.toThrow('interrupted');

    await expect(bystander.read('s0', 0, 1)).rejects.toThrow('unfinished copy');
    await expect(readToEnd(bystander)).rejects.toThrow('unfinished copy');
    await expect(bystander.append([record('new', 0)])).rejects.toThrow('unfinished copy');
    await expect(copyLog(bystander, await open(await newLog('sqlite')))).rejects.toThrow('unfinished copy');
    await expect(copyLog((await sourceOf(1)).source, bystander)).rejects.toThrow('not empty');

    written.push(next('s0'));
    await source.append(written.slice(-1));
    const progress: number[] = [];
    await copyLog(source, await open(url), ({ records }) => progress.push(records));
    expect(progress).toEqual([2000, 2101]);
    expect(await contents(bystander)).toEqual(digests(written));
    await expect(copyLog(source, bystander)).rejects.toThrow('finished copy');
  });

  test('a target in use is refused, and the source is left open', async () => {
    const { source, next } = await sourceOf(3);
    const target = await open(await newLog(kind));
    await target.append([record('a', 0)]);
    await expect(copyLog(source, target)).rejects.toThrow('not empty');
    await expect(copyLog(source, source)).rejects.toThrow('same event log');
    expect(await source.append([next('s0')])).toBe('appended');
  });
});

test.each(['postgres', 'esdb'] as const)('a reply lost while copying to %s changes nothing', async (kind) => {
  const { source, written } = await sourceOf(100);
  const relay = await startRelay(await newLog(kind));
  afterTest(relay.stop);
  const target = await open(relay.url);
  relay.loseReplyTo(written[10].id);
  await copyLog(source, target);
  expect(relay.lostReplies()).toBe(1);
  expect(await contents(target)).toEqual(digests(written));
});

test('no write acknowledged during the copy is lost', async () => {
  const { source, written, next } = await sourceOf(10);
  const target = await open(await newLog('postgres'));
  const writing = (async () => {
    for (;;) {
      const each = next('busy');
      await source.append([each]);
      written.push(each);
    }
  })().catch((error) => error);
  await copyLog(source, target);
  expect((await writing).message).toContain('sealed');
  expect(await contents(target)).toEqual(digests(written));
});

test.each([
  ['altered', (good: StoredRecord) => ({ ...good, data: `${good.data} ` }), 'does not match its hash'],
  [
    'relinked',
    (good: StoredRecord) => record('s0', 1, { data: good.data.replace(/"previous":"/, '$&x') }),
    'broken at event 1',
  ],
])('a record that was %s stops the copy before the source is sealed', async (_, spoil, message) => {
  const { source, next } = await sourceOf(7);
  await source.append([spoil(next('s0'))]);
  const target = await open(await newLog('sqlite'));
  await expect(copyLog(source, target)).rejects.toThrow(message);
  await expect(readToEnd(target)).rejects.toThrow('unfinished copy');
  expect(await source.append([next('s1')])).toBe('appended');
});

test('an unfinished copy that is not how the source begins is refused', async () => {
  const { source, written } = await sourceOf(3);
  const target = await open(await newLog('sqlite'));
  await (await target.receive(source.identity)).load([written[1]]);
  await expect(copyLog(source, target)).rejects.toThrow('does not match the source');
});
