import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { layOut } from './layout.ts';
import { oneLine, visible } from './output.ts';

test('control, invisible and direction-changing characters are shown', () => {
  expect(visible('a\x1b[2Jb\rc\u202ed\u200be\u{e0041}\x9b\u3164')).toBe(
    'a\\u001b[2Jb\\rc\\u202ed\\u200be\\udb40\\udc41\\u009b\\u3164',
  );
  expect(visible('één\t日本語\r\nשלום 🙂')).toBe('één\t日本語\nשלום 🙂');
  expect(oneLine('a\nb')).toBe('a\\nb');
});

test('JSON made visible still holds the same value', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (text) => JSON.parse(visible(JSON.stringify(text))) === text),
    { seed: 1, numRuns: 500 },
  );
});

test('a list is a table in which wide characters line up and no value starts a row', () => {
  const items = [
    { name: '日本', lastSeen: 1, paused: false },
    { name: 'a\nb', paused: true },
  ];
  expect(layOut({ items, next: 'x' }).split('\n')).toEqual([
    'NAME  LAST SEEN  PAUSED',
    '日本  1          no',
    'a\\nb  -          yes',
  ]);
  expect(layOut({ items: [] })).toBe('Nothing to list.');
});

test('a record shows one field a line, and its lists as tables', () => {
  expect(layOut({ id: 'x', budget: { limit: null, spent: 2 }, changed: [{ id: 'a' }] }).split('\n')).toEqual([
    'id       x',
    'budget   limit -, spent 2',
    'changed',
    '  ID',
    '  a',
  ]);
});
