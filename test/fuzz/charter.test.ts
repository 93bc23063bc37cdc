import { formatFaults, parseCharter, starterFiles } from '@charter/charter';
import { parseConstitution } from '@charter/constitution';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { shop } from '../system/shop.ts';
import { damaged, misshapen, runs, soup } from './fuzz.ts';

const starter = starterFiles({ exampleServer: ['notes'] });
const example = (file) =>
  readFileSync(new URL(`../../examples/pull-request-review/${file}`, import.meta.url), 'utf8');
const YAML = [
  ': ',
  '- ',
  '{',
  '}',
  '[',
  ']',
  ',',
  '#',
  '&a ',
  '*a',
  '<<: ',
  '? ',
  '!!',
  '|',
  '---\n',
  '  ',
  'null',
];
const MARKDOWN = [
  '- ',
  '* ',
  '1. ',
  '  ',
  '    ',
  '\n\n',
  '# ',
  '**',
  '`',
  '```\n',
  '<!--',
  '-->',
  '> ',
  '---\n',
  '|',
  ':',
  '{#a}',
  '[a](',
];

/** Gives the charter, having checked that any refusal says where. */
function load(files) {
  const parsed = parseCharter(files);
  if ('charter' in parsed) return parsed.charter;
  expect(formatFaults(parsed.faults)).toMatch(/^\S+:[1-9]\d*(:\d+)?: \S/);
  expect(parsed.faults.map(({ message }) => message).join()).not.toMatch(
    /Cannot read prop|is not a function|is not iterable/,
  );
  return undefined;
}

test('damaged YAML is refused with a line, or keeps every deny that YAML finds in it', async () => {
  const denies = (rules) => rules.filter((rule) => rule.deny || rule.mode === 'deny').length;
  await fc.assert(
    fc.property(damaged(starter['charter.yaml'], YAML), (text) => {
      const charter = load({ 'charter.yaml': text });
      if (!charter) return;
      const written = Object.values(parse(text, { merge: true }).agents ?? {}).flatMap(
        (agent) => agent?.permissions ?? [],
      );
      const loaded = Object.values(charter.workspaces.default.agents).flatMap(({ rules = [] }) => rules);
      expect(denies(loaded)).toBe(denies(written));
    }),
    runs(200),
  );
});

test.each([
  ['HTTP actions', shop('http://127.0.0.1:1'), {}],
  [
    'sources and triggers',
    example('charter.yaml'),
    { 'skills/review/SKILL.md': example('skills/review/SKILL.md') },
  ],
])(
  'a charter with %s, and a member of the wrong shape, loads or is refused with a line',
  async (_, text, others) => {
    expect(load({ ...others, 'charter.yaml': text })).toBeDefined();
    await fc.assert(
      fc.property(
        misshapen(parse(text)),
        (value) => void load({ ...others, 'charter.yaml': JSON.stringify(value) }),
      ),
      runs(100),
    );
  },
);

test('a tests file with a member of the wrong shape loads or is refused with a line', async () => {
  const file = Object.keys(starter).find((name) => name.startsWith('tests/'));
  await fc.assert(
    fc.property(misshapen(parse(starter[file])), (value) => {
      load({ 'charter.yaml': starter['charter.yaml'], [file]: JSON.stringify(value) });
    }),
    runs(100),
  );
});

test('any Markdown is read or refused with a line', async () => {
  const file = fc.constantFrom('VALUES.md', 'HEURISTICS.md', 'agents/a/SOUL.md', 'skills/a/SKILL.md');
  const text = fc.oneof(
    soup([...MARKDOWN, '\n', 'a', 'match: ', 'effect: ', 'id: '], 20),
    damaged(starter['VALUES.md'], MARKDOWN),
  );
  await fc.assert(
    fc.property(file, text, (name, written) => {
      for (const { line } of parseConstitution({ [name]: written }).faults) expect(line).toBeGreaterThan(0);
    }),
    runs(500),
  );
});

test('whatever is written round an exact heuristic, it is enforced, refused or plainly switched off', async () => {
  const exact =
    '- **Shut.** When it is shut, never write, because it is shut.\n  - match: `price > 1`\n  - effect: deny\n';
  const around = soup([...MARKDOWN, '\n', '\n', 'Some words'], 5);
  await fc.assert(
    fc.property(around, around, (before, after) => {
      const text = `${before}\n${exact}${after}`;
      const { constitution, faults } = parseConstitution({ 'HEURISTICS.md': text });
      const switchedOff = /<!--[^]*Shut[^]*-->|```[^]*Shut[^]*```/.test(text);
      if (faults.length > 0 || switchedOff) return;
      expect(constitution.heuristics).toContainEqual(
        expect.objectContaining({ match: 'price > 1', effect: 'deny' }),
      );
    }),
    runs(1_000),
  );
});
