import { parseConstitution } from '@charter/constitution';
import { expect, test } from '@jest/globals';
import { overlapsIn } from './garden.ts';
import { critiqueOf } from './genuineness.ts';
import { endOf, verdictOn, viewOf } from './trials.ts';

const parsed = (...lines) =>
  parseConstitution({ 'HEURISTICS.md': lines.map((line) => `- ${line}\n`).join('') }).constitution.heuristics;

test.each([
  [
    'When deploying, always run the tests first, because bugs.',
    'When you deploy, always run tests first, because of May.',
    ['duplicate'],
  ],
  [
    'When deploying on Friday, always tell support.',
    'When deploying on Friday, never tell support.',
    ['contradiction'],
  ],
  [
    'When a refund is over 500, always ask a manager.',
    'When a refund is over 900, always ask a manager.',
    [],
  ],
  ['When tests pass, always merge the branch.', 'When tests do not pass, never merge the branch.', []],
  ['When deploying, always run the tests.', 'When deploying, always warn the customers.', []],
  [
    'When deploying, always run the tests.\n  - agent: a',
    'When deploying, always run tests.\n  - agent: b',
    [],
  ],
])('the gardener, of "%s" and "%s"', (one, other, reasons) => {
  expect(overlapsIn(parsed(one, other)).map(({ reason }) => reason)).toEqual(reasons);
});

test.each([
  [[0, 30], [0, 30], 'complete', 'retire'],
  [[2, 28], [2, 28], 'complete', 'retire'],
  [[3, 0], [0, 3], 'harm', 'keep'],
  [[3, 20], [0, 23], 'harm', 'amend'],
  [[4, 4], [5, 3], undefined, 'keep'],
  [[0, 3], [0, 3], undefined, 'keep'],
])('an experiment with %j failed and ok in trial and %j in control', (trial, control, ended, verdict) => {
  const sessions = Object.entries({ trial, control }).flatMap(([arm, [failed, ok]]) =>
    Array.from({ length: failed + ok }, (_, n) => ({ id: `${arm}${n}`, arm, ok: n >= failed })),
  );
  const experiment = {
    id: 'exp_1',
    sample: 60,
    harm: 3,
    until: 9,
    arms: Object.fromEntries(sessions.map(({ id, arm }) => [id, arm])),
  };
  const ok = new Map(sessions.map((one) => [one.id, one.ok]));
  expect(endOf(experiment, viewOf(experiment, ok), 0)).toBe(ended);
  const [heuristic] = parsed('When rushed, never go.\n  - match: `has(args.rush)`\n  - effect: deny');
  expect(verdictOn(heuristic, viewOf({ ...experiment, ended }, ok)).verdict).toBe(verdict);
});

test('a critic that never objects is performative, and one that has said little is not judged', () => {
  const verdict = (deliberations, genuine, answered, overruled) =>
    critiqueOf({ deliberations, genuine, answered, overruled }, 0.2).verdict;
  expect([verdict(12, 0, 0, 0), verdict(3, 0, 4, 0), verdict(12, 0, 0, 9), verdict(9, 2, 8, 0)]).toEqual([
    'performative',
    'too-few',
    'too-few',
    'genuine',
  ]);
});
