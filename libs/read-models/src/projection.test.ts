import { hashOf } from '@charter/event-log';
import { describe, expect, jest, test } from '@jest/globals';
import { DIALECTS, later, newDatabase, newLog, open, range, until } from '../testing/world.ts';
import { Projection } from './index.ts';

const SEED = { id: 'sum', token: '', revision: 0, version: 0, state: '' };
const sum = async (models) => (await models.get('StreamSnapshot', 'sum'))?.revision;
const never = new AbortController().signal;

function summing(journal, models, more) {
  const apply = ({ facts }, changes) => changes.add('StreamSnapshot', SEED, { revision: facts.n });
  const definition = { name: 'sum', version: 1, tables: ['StreamSnapshot'], apply, ...more };
  const projection = new Projection(definition, journal, models);
  later(() => projection.stop());
  projection.start();
  return projection;
}

describe.each(DIALECTS)('on %s', (dialect) => {
  async function setUp() {
    const url = await newDatabase(dialect);
    return { url, models: await open(url), ...(await newLog()) };
  }

  test('callers read their own writes, and share passes', async () => {
    const { journal, models, append } = await setUp();
    const projection = summing(journal, models);
    expect(projection.caughtUp()).toBe(false);
    for (const count of range(20)) {
      await append([1]);
      await projection.sync();
      expect(await sum(models)).toBe(count + 1);
    }
    expect(projection.caughtUp()).toBe(true);
    const reads = jest.spyOn(journal, 'readAll');
    await Promise.all(range(100).map(() => projection.sync()));
    expect(reads).toHaveBeenCalledTimes(1);
  });

  test('a sync during a pass is not answered by that pass', async () => {
    const { journal, models, append } = await setUp();
    const [entered, release] = [Promise.withResolvers(), Promise.withResolvers()];
    await append([1]);
    const apply = async ({ facts }, changes) => {
      entered.resolve();
      await release.promise;
      changes.add('StreamSnapshot', SEED, { revision: facts.n });
    };
    const projection = summing(journal, models, { apply });
    await entered.promise;
    await append([2]);
    const synced = projection.sync();
    release.resolve();
    await synced;
    expect(await sum(models)).toBe(3);
  });

  test('racing replicas apply each event once, even across a rebuild', async () => {
    const { journal, url, models, append } = await setUp();
    const apply = async (_, changes) => {
      const row = (await changes.get('StreamSnapshot', 'sum')) ?? SEED;
      changes.put('StreamSnapshot', { ...row, revision: row.revision + 1 });
    };
    const replicas = await Promise.all(
      range(3).map(async () => summing(journal, await open(url), { apply })),
    );
    for (const round of range(15)) {
      await append(range(100));
      const rebuilt = round === 10 && replicas[0].rebuild();
      await Promise.all([rebuilt, ...replicas.map((replica) => replica.sync())]);
      expect(await sum(models)).toBe(100 * (round + 1));
    }
  });

  test('guarantee 10: a reader that stays through a rebuild never sees part of the tables', async () => {
    const { journal, models, append } = await setUp();
    await append(range(2_000).map(() => 1));
    const projection = summing(journal, models);
    await projection.sync();
    const moved = projection.advanced(never);
    const rebuilt = projection.rebuild();
    await moved;
    expect(await projection.whole(() => sum(models))).toBe(2_000);
    await rebuilt;
  });

  test('it follows in the background, and every replica hears that it advanced', async () => {
    const { journal, url, models, append } = await setUp();
    const committed = jest.fn();
    const replicas = [models, await open(url)].map((each) => summing(journal, each, { committed }));
    await Promise.all(replicas.map((replica) => replica.sync()));
    const advanced = Promise.all(replicas.map((replica) => replica.advanced(never)));
    await append([7]);
    await advanced;
    expect(await sum(models)).toBe(7);
    expect(committed.mock.calls).toMatchObject([[[{ facts: { n: 7 } }]]]);
    await replicas[0].advanced(AbortSignal.timeout(1));
  });

  test('a restart goes on from the checkpoint, and only wanted types are applied', async () => {
    const { journal, models, append } = await setUp();
    const types = ['pause.set'];
    await append([1, 2]);
    const first = summing(journal, models, { types });
    await first.sync();
    await first.stop();
    await expect(first.sync()).rejects.toMatchObject({ code: 'unavailable' });
    await append(range(1200), 'pause.lifted');
    await append([4]);
    const committed = jest.fn();
    const second = summing(journal, models, { types, committed });
    await second.sync();
    expect(committed.mock.calls).toMatchObject([[[{ facts: { n: 4 } }]]]);
    expect(await second.rebuild()).toBe(3);
    expect(await sum(models)).toBe(7);
  });

  test('another log means a rebuild', async () => {
    const { journal, models, append } = await setUp();
    await append([1, 2, 3]);
    const first = summing(journal, models);
    await first.sync();
    await first.stop();
    const other = await newLog();
    await other.append([50]);
    await summing(other.journal, models).sync();
    expect(await sum(models)).toBe(50);
  });

  test('a new version rebuilds, and the old one that still runs stands aside', async () => {
    const { journal, models, append } = await setUp();
    await append([1, 2]);
    const old = summing(journal, models);
    await old.sync();
    const apply = ({ facts }, changes) => changes.add('StreamSnapshot', SEED, { revision: 10 * facts.n });
    await summing(journal, models, { version: 2, apply }).sync();
    await expect(old.sync()).rejects.toMatchObject({ code: 'unavailable' });
    expect(await sum(models)).toBe(30);
  });

  test('an unknown event stops it loudly, and is never skipped', async () => {
    const { journal, models } = await setUp();
    const projection = summing(journal, models);
    await projection.sync();
    const data = JSON.stringify({ type: 'from.the.future', v: 1, facts: { n: 1 } });
    const record = { stream: 'x', revision: 0, id: crypto.randomUUID(), type: 'from.the.future' };
    await journal.store.append([{ ...record, data, hash: hashOf(data) }]);
    await expect(projection.sync()).rejects.toMatchObject({ code: 'unavailable' });
    await expect(projection.rebuild()).rejects.toMatchObject({ code: 'unavailable' });
    expect(projection.caughtUp()).toBe(false);
  });

  test('a commit whose reply is lost counts once, and it recovers by itself', async () => {
    const { journal, models, append } = await setUp();
    const projection = summing(journal, models);
    await projection.sync();
    const commit = models.commit.bind(models);
    jest.spyOn(models, 'commit').mockImplementationOnce(async (...args) => {
      await commit(...args);
      throw new Error('connection lost');
    });
    await append([5]);
    await expect(projection.sync()).rejects.toMatchObject({ code: 'unavailable' });
    await until(() => projection.caughtUp());
    expect(await sum(models)).toBe(5);
  });
});

test('a query does not wait for ever on a projection that is stuck', async () => {
  const { journal, append } = await newLog();
  const release = Promise.withResolvers();
  await append([1]);
  const projection = summing(journal, await open(await newDatabase('sqlite')), {
    apply: () => release.promise,
  });
  jest.useFakeTimers({ doNotFake: ['setImmediate', 'nextTick', 'performance'] });
  const synced = projection.sync();
  jest.runOnlyPendingTimers();
  jest.useRealTimers();
  await expect(synced).rejects.toThrow(/catching up/);
  release.resolve();
});
