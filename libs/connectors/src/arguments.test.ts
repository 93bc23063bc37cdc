import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { argumentChecker } from './arguments.ts';

const check = argumentChecker({
  type: 'object',
  $defs: { line: { type: 'object', properties: { count: { type: 'integer', default: 1 } } } },
  properties: {
    amount: { type: 'number' },
    urgent: { type: 'boolean', default: false },
    note: { type: 'string', default: null },
    either: { type: ['string', 'number'] },
    optional: { anyOf: [{ type: 'integer' }, { type: 'null' }] },
    lines: { type: 'array', items: { $ref: '#/$defs/line' } },
    tags: { type: 'array', items: { type: 'string', pattern: '^[\\w\\_]+$' } },
  },
});

test('text becomes what the schema asks for, in a copy', () => {
  const given = {
    amount: '4.50',
    note: 7,
    either: '5',
    optional: '3',
    lines: '[{},{"count":"2"}]',
    tags: 'a',
    x: '1',
  };
  expect(check(Object.freeze(given))).toEqual({
    ...{ amount: 4.5, urgent: false, note: '7', either: '5', optional: 3, tags: ['a'], x: '1' },
    lines: [{ count: 1 }, { count: 2 }],
  });
});

test.each(['', ' 5', '0x10', '007', '1,000', 'Infinity', '9007199254740993', null, true, [5], NaN])(
  '%j does not become a number',
  (amount) => expect(() => check({ amount })).toThrow('"amount" must be number'),
);

test('a key that differs only in letter case cannot shadow one that a rule judges', () => {
  expect(() => check({ amount: 1, AMOUNT: 9999 })).toThrow('only in letter case');
  expect(() => check({ lines: [{ count: 1, Count: 9999 }] })).toThrow('only in letter case');
  expect(() => argumentChecker({ type: 'object' })({ sum: 1, ſum: 9 })).toThrow('only in letter case');
});

test('errors say what to change', () => {
  const strict = argumentChecker({
    properties: { repo: { enum: ['a', 'b'] } },
    required: ['repo'],
    additionalProperties: false,
  });
  expect(() => strict({})).toThrow('"repo" is required.');
  expect(() => strict({ repo: 'a', rpo: 1 })).toThrow('Did you mean "repo"?');
  expect(() => strict({ repo: 'c' })).toThrow('a, b');
  expect(() => argumentChecker({ type: 'objekt' })({})).toThrow('input schema cannot be used');
  expect(() => check(JSON.parse('{"__proto__":{}}'))).toThrow('__proto__');
  expect(() => check({ x: JSON.parse('['.repeat(99) + ']'.repeat(99)) })).toThrow('levels deep');
});

test('checking final arguments again changes nothing', async () => {
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom('1', 'true', '[{}]', '["a"]'));
  const key = fc.constantFrom('amount', 'urgent', 'note', 'either', 'optional', 'lines', 'tags', 'x');
  await fc.assert(
    fc.property(fc.dictionary(key, value, { maxKeys: 2 }), (given) => {
      let args;
      try {
        args = check(given);
      } catch (error) {
        return expect(error.code).toBe('invalid');
      }
      expect(check(args)).toEqual(args);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
