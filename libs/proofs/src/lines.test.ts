import { hash } from 'node:crypto';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { lineOf, readLine } from './lines.ts';

const SALT = 'A'.repeat(22);
const lookalike = fc.constantFrom(
  { a: 1, salt: SALT, content: {} },
  { a: {}, erased: true },
  { a: {}, withheld: true },
);
const object = fc
  .record({ facts: fc.oneof(fc.jsonValue({ maxDepth: 2 }), lookalike) })
  .map((value) => JSON.stringify(value));
const content = fc.oneof(
  fc.constantFrom(undefined, 'erased', 'withheld'),
  object.map((json) => ({ salt: SALT, json })),
);

test('a line is JSON, and reads back as the same bytes, whatever its members are called', async () => {
  await fc.assert(
    fc.property(fc.nat(), object, content, (index, data, some) => {
      const disclosure = { index, hash: hash('sha256', data, 'base64url'), data, content: some };
      expect(readLine(lineOf(disclosure))).toEqual(disclosure);
      expect(JSON.stringify(JSON.parse(lineOf(disclosure)).event)).toBe(data);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a reformatted line is refused, with the cause', () => {
  expect(() => readLine('{"index": 0}')).toThrow(/reformatted/);
});
