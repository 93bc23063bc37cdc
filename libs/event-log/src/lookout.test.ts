import { describe, expect, jest, test } from '@jest/globals';
import { KINDS, newLog, open, readToEnd, record } from '../testing/logs.ts';
import { Lookout } from './lookout.ts';
import { START } from './store.ts';

const never = new AbortController().signal;

describe.each(KINDS)('a lookout on %s', (kind) => {
  test('takes no reader past an event of its types, whoever wrote it', async () => {
    const url = await newLog(kind);
    const [store, other] = [await open(url), await open(url)];
    const lookout = new Lookout(store);
    const types = Array.from({ length: 60 }, (_, at) => (at % 7 === 0 ? 'rare' : at % 3 ? 'common' : 'some'));
    const follow = async (type) => {
      const seen = [];
      for (let position = START; seen.length < types.filter((each) => each === type).length;) {
        position = await lookout.wait(position, [type], never);
        const page = await store.readAll(position, { limit: 5, types: [type] });
        seen.push(...page.items.map(({ revision }) => revision));
        position = page.position;
      }
      return seen;
    };
    const following = Promise.all(['rare', 'some'].map(follow));
    for (const [at, type] of types.entries())
      await (at % 5 ? store : other).append([record('s', at, { type })]);
    expect(await following).toEqual(
      ['rare', 'some'].map((type) => types.flatMap((each, at) => (each === type ? at : []))),
    );
  });
});

test('readers share one read, and those that it finds nothing for are carried past it', async () => {
  const store = await open(await newLog('sqlite'));
  const lookout = new Lookout(store);
  const reads = jest.spyOn(store, 'readAll');
  const stop = new AbortController();
  const idle = ['a', 'b', 'c'].map((type) => lookout.wait(START, [type], stop.signal));
  const wanted = lookout.wait(START, ['wanted'], never);
  await store.append([record('s', 0), record('s', 1, { type: 'wanted' })]);
  expect(await wanted).toBe(START);
  stop.abort();
  expect(await Promise.all(idle)).toEqual(['2', '2', '2']);
  expect(reads).toHaveBeenCalledTimes(1);
});

test('what a SQLite store remembers of its own commits is what the file holds', async () => {
  const url = await newLog('sqlite');
  const [store, other] = [await open(url), await open(url)];
  const data = JSON.stringify('x'.repeat(500_000));
  for (let at = 0; at < 20; at++) {
    const content = Buffer.from([at]);
    await (at === 2 ? other : store).append([record('s', at, { data, content })]);
  }
  await store.append([record('s', 0)]);
  const options = { limit: 3, content: false };
  expect(await readToEnd(store, options)).toEqual(await readToEnd(await open(url), options));
});
