import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Ledger } from './ledger.ts';

test('a ledger answers as a map does, however much of it is on disk', async () => {
  const writes = fc.array(fc.tuple(fc.constantFrom(...'abcdefgh'), fc.nat(3)), { maxLength: 40 });
  await fc.assert(
    fc.property(writes, fc.nat(8), (entries, room) => {
      const [ledger, map] = [new Ledger(room), new Map()];
      for (const [key, value] of entries) {
        expect(ledger.get(key)).toBe(map.get(key));
        for (const each of [ledger, map]) each.set(key, value);
      }
      expect([...ledger.values()].sort()).toEqual([...map.values()].sort());
      ledger.close();
    }),
    { seed: 1, numRuns: 50 },
  );
});
