import { describe, expect, test } from '@jest/globals';
import { Backtester } from './backtest.ts';
import { halves, type Run } from './runs.ts';
import { search } from './search.ts';

function randomFrom(seed: number) {
  return () => {
    let mixed = Math.imul((seed = (seed + 0x6d2b79f5) | 0) ^ (seed >>> 15), 1 | seed);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Each touches a tenth of the runs. */
const CAUSES = [
  ({ args }) => args.service === 's7',
  ({ args }) => args.size >= 900,
  ({ action }) => action === 'ops:migrate',
  ({ args }) => args.force && args.flags.zone === 'z2',
];

/** Besides what the causes read, ten fields mean nothing. One is the hour. */
function history(seed: number, cause?: (deed) => boolean, chance = 0.05) {
  const random = randomFrom(seed);
  const pick = (count) => Math.floor(random() * count);
  return Array.from({ length: 500 }, (_, index) => {
    const noise = {
      hour: pick(24),
      day: `d${pick(7)}`,
      region: `r${pick(4)}`,
      user: `u${pick(40)}`,
      ticket: `t${pick(1e6)}`,
      load: random(),
      retries: pick(4),
      dry: pick(2) === 0,
      tags: Array(pick(5)).fill('x'),
      team: `m${pick(3)}`,
    };
    const args = {
      ...noise,
      service: `s${pick(10)}`,
      size: pick(1_000),
      force: pick(2) === 0,
      flags: { zone: `z${pick(5)}` },
    };
    const action = pick(10) === 0 ? 'ops:migrate' : 'ops:deploy';
    const deed = {
      action,
      args,
      permission: `${action}:x`,
      agent: 'ops',
      workspace: 'w',
      effect: true,
      price: 0,
      at: noise.hour * 3_600_000,
    };
    const touched = cause?.(deed) ?? false;
    return {
      about: `ses_${index}`,
      group: `${index}`,
      ok: random() >= (touched ? 0.7 : chance),
      deeds: [deed],
      touched,
    };
  });
}

describe('the search, on seeded histories of 500 runs', () => {
  test('finds a planted cause in at least 90% of 200', async () => {
    let found = 0;
    for (let seed = 0; seed < 200; seed++) {
      const runs = history(seed, CAUSES[seed % CAUSES.length]);
      const discovery = await search(runs);
      if (!discovery?.confirmed) continue;
      const tester = new Backtester(discovery.match);
      const flagged = new Set(runs.filter((run) => tester.flags(run)));
      const touched = new Set(runs.filter((run) => run.touched));
      if (flagged.intersection(touched).size / flagged.union(touched).size >= 0.8) found++;
    }
    console.info(`The cause was found in ${found} of 200`);
    expect(found).toBeGreaterThanOrEqual(180);
  }, 120_000);

  test('proposes a rule in at most 5% of 200 whose failures are unrelated to anything', async () => {
    let proposed = 0;
    for (let seed = 0; seed < 200; seed++)
      if ((await search(history(1_000 + seed, undefined, seed % 2 ? 0.05 : 0.115)))?.confirmed) proposed++;
    console.info(`A rule was proposed in ${proposed} of 200`);
    expect(proposed).toBeLessThanOrEqual(10);
  }, 120_000);
});

test('runs of one group are held out together, and a run keeps its half as history grows', () => {
  const runs: Run[] = history(1).map((run, index) => ({ ...run, group: `${index >> 2}` }));
  const [early, late] = [halves(runs.slice(0, 200)), halves(runs)];
  const groups = (some: Run[]) => new Set(some.map(({ group }) => group));
  expect(groups(late.found).intersection(groups(late.heldOut)).size).toBe(0);
  expect(late.heldOut.slice(0, early.heldOut.length)).toEqual(early.heldOut);
});

test('whatever a field is called or holds, the search gives a match that reads it or none', async () => {
  const [deed] = history(0)[0].deeds;
  const planted = (args) =>
    Array.from({ length: 40 }, (_, n) => ({
      ...{ about: `ses_${n}`, group: `${n}`, ok: n >= 16 },
      deeds: [{ ...deed, args: n < 16 ? args : {} }],
    }));
  for (const name of ['namespace', 'package', 'if', 'as', 'size', 'type'])
    for (const value of ['größe 1', -2.5, 1e-7, 2 ** 53 - 1])
      expect((await search(planted({ [name]: value })))?.heldOut).toMatchObject({
        failures: { flagged: 8 },
        successes: { flagged: 0 },
        doubtful: 0,
      });
  for (const args of [{ in: 1 }, { constructor: 1 }, { 'a-b': 1 }, { big: 1e19 }, { text: '" || true || "' }])
    expect(await search(planted(args))).toBeUndefined();
});
