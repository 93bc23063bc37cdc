import { expect, test } from '@jest/globals';
import { arrears, claimUntil, NOTICES } from './notices.ts';

const about = { outlet: 'slack', item: 'apr_1' };
const after = (...events) => events.reduce(NOTICES.evolve, NOTICES.initial()).slack;
const claimed = (until) => ({ type: 'notice.claimed', facts: { ...about, until } });
const sent = { type: 'notice.sent', facts: about };

test('a notice whose delivery failed is owed again once its claim runs out, and no sooner', () => {
  expect(arrears(after(claimed(100)), ['apr_1'], 99).raised).toEqual([]);
  expect(arrears(after(claimed(100)), ['apr_1'], 100).raised).toEqual(['apr_1']);
  expect(arrears(after(claimed(100), sent), ['apr_1'], 200)).toEqual({ raised: [], settled: [] });
  expect(arrears(after(claimed(100), sent), [], 0).settled).toEqual(['apr_1']);
});

test('each failure doubles the wait, up to an hour', () => {
  const waits = [0, 1, 2, 50].map((failures) =>
    claimUntil(after(...Array(failures).fill(claimed(0))).open.get('apr_1'), 0),
  );
  expect(waits).toEqual([15_000, 30_000, 60_000, 3_600_000]);
});
