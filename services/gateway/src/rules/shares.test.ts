import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Rates, Shares } from './shares.ts';

test('however the others take and release, a newcomer has room and the capacity holds', async () => {
  const step = fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.integer({ min: 1, max: 400 }), fc.boolean());
  await fc.assert(
    fc.property(fc.array(step, { size: 'large' }), (steps) => {
      const shares = new Shares(1_000);
      const held = [];
      for (const [holder, amount, releases] of steps) {
        if (releases && held.length > 0) shares.release(...held.shift());
        else if (shares.take(holder, amount)) held.push([holder, amount]);
        expect(held.reduce((sum, [, some]) => sum + some, 0)).toBeLessThan(1_000);
        expect(shares.take('newcomer', 1)).toBe(true);
        shares.release('newcomer', 1);
      }
      for (const one of held) shares.release(...one);
      expect([shares.take('a', 501), shares.take('a', 500)]).toEqual([false, true]);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test('a rate is for one caller and one second', () => {
  const rates = new Rates(2);
  const asked = [
    ['a', 0],
    ['a', 1],
    ['a', 999],
    ['b', 999],
    ['a', 1_000],
  ];
  expect(asked.map((one) => rates.allows(...one))).toEqual([true, true, false, true, true]);
});
