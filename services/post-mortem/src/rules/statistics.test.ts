import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { difference, evidenceOf, fisher, rounded, wilson } from './statistics.ts';

const counts = (caught, failures, stopped, successes) => ({
  failures: { flagged: caught, total: failures },
  successes: { flagged: stopped, total: successes },
});
const choose = (n, k) => (k < 0 || k > n ? 0 : k === 0 ? 1 : (choose(n - 1, k - 1) * n) / k);

test('intervals agree with worked examples', () => {
  expect(rounded(wilson(81, 263))).toEqual([0.255, 0.366]);
  expect(rounded(wilson(0, 20))).toEqual([0, 0.161]);
  expect(rounded(difference({ flagged: 56, total: 70 }, { flagged: 48, total: 80 }))).toEqual([0.052, 0.334]);
});

test("Fisher's test is the tail of the hypergeometric distribution", async () => {
  const cell = fc.nat(25);
  await fc.assert(
    fc.property(cell, cell, cell, cell, (a, b, c, d) => {
      let tail = 0;
      for (let k = a; k <= a + c; k++) tail += choose(a + b, k) * choose(c + d, a + c - k);
      expect(fisher(counts(a, a + b, c, c + d))).toBeCloseTo(tail / choose(a + b + c + d, a + c), 9);
    }),
    { seed: 8 },
  );
  expect(fisher(counts(50_000, 100_000, 450_000, 900_000))).toBeCloseTo(0.5, 1);
});

test('evidence is weak until it is both unlikely by chance and more than a few cases', () => {
  const cases = [
    counts(0, 9, 0, 9),
    counts(2, 10, 50, 100),
    counts(1, 1, 0, 5_000),
    counts(6, 10, 30, 100),
    counts(8, 10, 1, 100),
  ];
  expect(cases.map((one) => evidenceOf(one))).toEqual(['none', 'none', 'weak', 'weak', 'strong']);
});
