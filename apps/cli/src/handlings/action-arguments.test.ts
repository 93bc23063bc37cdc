import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { actionArguments } from './action-arguments.ts';

const typed = (property) => ({ type: 'object', properties: { x: property } });

test.each([
  ['20', 20],
  ['-19.90', -19.9],
  ['true', true],
  ['null', null],
  ['{"a":[1]}', { a: [1] }],
  ['007', '007'],
  ['12e456', '12e456'],
  ['0x10', '0x10'],
  ['12345678901234567890', '12345678901234567890'],
  ['[draft] plan', '[draft] plan'],
  ['"quoted"', '"quoted"'],
  ['--- title', '--- title'],
  ['', ''],
])('with no schema, %j is %j', (word, value) => {
  expect(actionArguments(['--x', word])).toEqual({ x: value });
});

test.each([
  [{ type: 'integer' }, '007', 7],
  [{ type: 'number' }, 'many', 'many'],
  [{ type: 'boolean' }, 'false', false],
  [{ enum: ['1', '2'] }, '1', '1'],
  [{ anyOf: [{ type: 'string' }, { type: 'null' }] }, '20', '20'],
  [{ type: ['string', 'number'] }, '20', 20],
  [{ type: ['string', 'number'] }, '1.10', '1.10'],
  [{ type: 'array', items: { type: 'string' } }, '20', ['20']],
  [{ type: 'array', items: { type: 'string' } }, '["a","b"]', ['a', 'b']],
  [{ type: 'array', items: { type: 'object' } }, '{"a":1}', [{ a: 1 }]],
])('under %j, %j is %j', (schema, word, value) => {
  expect(actionArguments(['--x', word], typed(schema))).toEqual({ x: value });
});

test('what the schema wants as text arrives exactly as typed', async () => {
  const schema = { ...typed({ $ref: '#/$defs/text' }), $defs: { text: { type: 'string' } } };
  const texts = fc.oneof(fc.string({ unit: 'binary' }), fc.json(), fc.double().map(String));
  await fc.assert(
    fc.property(texts, (text) => actionArguments([`--x=${text}`], schema).x === text),
    { seed: 1 },
  );
});

test('options repeat into a list, stand alone as true, and find the schema’s spelling', () => {
  const schema = {
    properties: { dryRun: { type: 'boolean' }, ids: { type: 'array', items: { type: 'string' } } },
  };
  expect(actionArguments(['--dry-run', '--ids', '1', '--ids', '2'], schema)).toEqual({
    dryRun: true,
    ids: ['1', '2'],
  });
});

test.each([
  [['--x', 'two', 'words'], 'Put quotes'],
  [['--x'], 'needs a value'],
  [['--x', 'a', '--x', 'b'], 'only once'],
  [['--y', '{"id":12345678901234567890}'], 'too long'],
])('%j is refused', (words, message) => {
  expect(() => actionArguments(words, typed({ type: 'string' }))).toThrow(message);
});
