import { expect, test } from '@jest/globals';
import { Cron } from 'croner';
import * as fc from 'fast-check';
import { latestDue } from './schedules.ts';

test('of the ticks that were missed, the latest is found', async () => {
  const patterns = fc.constantFrom('*/7 * * * *', '0 9 * * 1-5', '30 2 * * *', '0,1 0 1 * *');
  const property = fc.property(patterns, fc.nat(400 * 86_400_000), (pattern, outage) => {
    const cron = new Cron(pattern, { timezone: 'Europe/Paris' });
    const first = cron.nextRun(new Date('2027-01-01')).getTime();
    const due = latestDue(cron, first, first + outage);
    expect(due).toBeLessThanOrEqual(first + outage);
    expect(cron.nextRun(new Date(due)).getTime()).toBeGreaterThan(first + outage);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});
