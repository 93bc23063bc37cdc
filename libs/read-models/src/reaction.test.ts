import { describe, expect, jest, test } from '@jest/globals';
import { DIALECTS, later, newDatabase, newLog, open, range, until } from '../testing/world.ts';
import { Projection, Reaction } from './index.ts';

describe.each(DIALECTS)('on %s', (dialect) => {
  async function setUp() {
    const models = await open(await newDatabase(dialect));
    const { journal, append } = await newLog();
    const seen = [];
    const start = (before = async () => {}, concurrency = undefined) => {
      const react = async ({ facts }) => {
        await before(facts.n);
        seen.push(facts.n);
      };
      const reaction = new Reaction({ name: 'r', types: ['pause.set'], react, concurrency }, journal, models);
      later(() => reaction.stop());
      reaction.start();
      return reaction;
    };
    return { models, journal, append, seen, start };
  }

  test('it reacts in order, unasked, and neither a restart nor a rebuild repeats it', async () => {
    const { models, journal, append, seen, start } = await setUp();
    const first = start();
    await append([99], 'pause.lifted');
    await append(range(700));
    await until(() => seen.length === 700);
    await first.stop();
    const projection = new Projection({ name: 'r', version: 1, tables: [], apply() {} }, journal, models);
    await projection.rebuild();
    await projection.stop();
    await append([700]);
    await start().sync();
    expect(seen).toEqual(range(701));
  });

  test('a failing event is tried again before later ones', async () => {
    const { append, seen, start } = await setUp();
    await append([0, 1]);
    await start(
      jest.fn().mockRejectedValueOnce(new Error('down')).mockRejectedValueOnce(new Error('down')),
    ).sync();
    expect(seen).toEqual([0, 1]);
  });

  test('with concurrency a failing event blocks no others, and survives a restart', async () => {
    const { append, seen, start } = await setUp();
    await append([0]);
    const first = start(async (n) => {
      if (n === 0) throw new Error('down');
    }, 2);
    await append(range(600).map((n) => n + 1));
    await until(() => seen.length === 600);
    expect(first.caughtUp()).toBe(false);
    await first.stop();
    expect(seen).not.toContain(0);
    await start().sync();
    expect(seen).toContain(0);
  });

  test('it keeps within its concurrency, and stopping finishes the calls in flight', async () => {
    const { append, seen, start } = await setUp();
    const release = Promise.withResolvers();
    const begun = jest.fn(() => release.promise);
    await append(range(10));
    const first = start(begun, 3);
    await until(() => begun.mock.calls.length >= 3);
    const stopped = first.stop();
    release.resolve();
    await stopped;
    expect(seen).toEqual([0, 1, 2]);
    await start().sync();
    expect(new Set(seen)).toEqual(new Set(range(10)));
  });

  test('the checkpoint is saved without a stop, but not for every event', async () => {
    const { models, journal, append, start } = await setUp();
    const commits = jest.spyOn(models, 'commit');
    await append(range(2000));
    await start().sync();
    await until(() => models.get('Checkpoint', `reaction r@${journal.store.identity}`));
    expect(commits.mock.calls.length).toBeLessThan(20);
  });
});
