import {
  compileCondition,
  compileValue,
  covers,
  join,
  matches,
  parsePattern,
  split,
} from '@charter/permissions';
import { expect, test } from '@jest/globals';
import { Environment } from '@marcbachmann/cel-js';
import * as fc from 'fast-check';
import { fillPath, fillPermission, patternOf } from '../../libs/connectors/src/definitions/template.ts';
import { AWKWARD, runs, soup, unlessRefused } from './fuzz.ts';

const PATH = [
  'a',
  'b',
  'a',
  'b',
  '/',
  '/',
  '*',
  ':',
  '.',
  '..',
  '%2F',
  '%2e',
  '?',
  '#',
  ';',
  '{x}',
  '$&',
  ...AWKWARD,
];

test('a pattern is refused, or has wildcards only where they were written', async () => {
  const text = fc
    .tuple(fc.constantFrom('', 'a:', 'a:b:', 'a:b:', '*:*:'), soup(PATH, 5))
    .map((two) => two.join(''));
  await fc.assert(
    fc.property(text, (written) => {
      const parts = unlessRefused(() => parsePattern(written));
      if (!parts) return;
      expect(split(join(parts))).toEqual(parts);
      expect(covers(written, join(parts))).toBe(true);
      expect(matches(written, 'a:b:a/../b')).toBe(false);
      if (!written.includes('*')) expect(matches(written, `${join(parts)}/more`)).toBe(false);
    }),
    runs(2_000),
  );
});

test('a value is refused, or stays in its place in both the path and the permission', async () => {
  const value = fc.oneof(soup(PATH, 4), fc.jsonValue({ maxDepth: 1 }));
  await fc.assert(
    fc.property(fc.constantFrom('{x}', '{+x}'), value, (hole, x) => {
      const template = `crm:read:orders/${hole}/notes`;
      const path = unlessRefused(() => fillPath(`/orders/${hole}/notes`, { x }));
      const permission = unlessRefused(() => fillPermission(template, { x }));
      if (!path || !permission) return;
      const { pathname, search, hash } = new URL(path, 'http://example.com');
      expect([pathname, search, hash]).toEqual([path, '', '']);
      const sent = pathname
        .split('/')
        .slice(1)
        .map((segment) => decodeURIComponent(segment).normalize());
      expect(split(permission).slice(2)).toEqual(sent);
      expect(matches(patternOf(template), permission)).toBe(true);
      expect(permission).not.toContain('*');
    }),
    runs(2_000),
  );
});

const args = { n: 3, s: 'ab', t: true, l: [1, 2], m: { k: 'ab' } };
const pick = fc.constantFrom;
const fill = (forms: string[], ...parts) =>
  fc
    .tuple(pick(...forms), ...parts)
    .map(([form, ...some]) => form.replace(/\$(\d)/g, (_, index) => some[index]));
const tree = (leaves, ...branches) =>
  fc.oneof({ maxDepth: 3, depthIdentifier: 'cel' }, pick(...leaves), ...branches);
const { truth } = fc.letrec((tie) => ({
  number: tree(
    ['1.0', '2.5', '-3.0', '(1e1)', 'args.n', 'args.l[1]', 'args.missing'],
    fill(
      ['$0 + $1', '$0 - $1', '$0 * $1', '$0 / $1', '($0)', '-$0', '- -$0', '$0 - ($1)'],
      tie('number'),
      tie('number'),
    ),
    fill(['double(size($0))', 'double($0.size())', '($1 ? 1.0 : 2.0)'], tie('text'), tie('truth')),
  ),
  text: tree(
    [
      '"ab"',
      "'a\\'b'",
      '"a\\")"',
      'r"a\\b"',
      '"""a"b"""',
      '""',
      '("é😀")',
      'args.s',
      'args.m.k',
      'args["m"]["k"]',
    ],
    fill(['$0 + $1', '($0 + $1)', '$0.lowerAscii()', '{"k": $0}.k', '[$0, $1][1]'], tie('text'), tie('text')),
  ),
  truth: tree(
    ['true', 'false', 'args.t', 'has(args.m.k)', 'has(args.missing)'],
    fill(
      [
        '$0 < $1',
        '$0 >= $1',
        '$0 == $1',
        '$0 != $1',
        '$0 in [$1, 3.0]',
        'args.l.exists(x, x > $0)',
        'args.l.all(x, x != $0)',
        'cel.bind(y, $0, y <= $1)',
      ],
      tie('number'),
      tie('number'),
    ),
    fill(
      ['$0 == $1', '$0 < $1', '$0.contains($1)', '$0.matches("^a")', '$0 in args.m', '[$0] == [$1]'],
      tie('text'),
      tie('text'),
    ),
    fill(
      ['$0 && $1', '$0 || $1', '!($0)', '!$0', '($0) == ($1)', '$0 ? $1 : $2', '$0 // or\n && ($1)'],
      tie('truth'),
      tie('truth'),
      tie('truth'),
    ),
  ),
}));

test('a rewritten condition gives what plain CEL gives, or cannot be evaluated', async () => {
  const plain = new Environment({ homogeneousAggregateLiterals: false }).registerVariable('args', 'dyn');
  const answers = new Set();
  await fc.assert(
    fc.property(truth, (source) => {
      const answer = unlessRefused(() => compileCondition(source))?.({ args });
      answers.add(answer);
      if (answer !== undefined) expect(answer).toBe(plain.evaluate(source, { args }));
    }),
    runs(1_000),
  );
  expect(answers.size).toBe(3);
});

test('any text is a condition or is refused, and none reaches the functions that guard it', async () => {
  const pieces = [
    'args',
    '.n',
    '.s',
    '.?',
    '(',
    ')',
    '[',
    ']',
    '{',
    '}',
    ',',
    ':',
    '?',
    '!',
    '-',
    '1',
    '1u',
    '0x',
    ' in ',
    '==',
    '&&',
    'has(',
    '.map(x,',
    '.matches(',
    '"("',
    'b"a"',
    'null',
    '//',
    ...AWKWARD,
  ];
  await fc.assert(
    fc.property(soup(pieces, 7), (source) => {
      expect([true, false, undefined]).toContain(unlessRefused(() => compileCondition(source))?.({ args }));
    }),
    runs(2_000),
  );
  for (const source of ['metered(args.l, -1e9)', 'equal(1, 1)', 'search("a", args.s)'])
    expect(unlessRefused(() => compileValue(source))).toBeUndefined();
});
