import { expect, test } from '@jest/globals';
import { evolveLessons, intentBehind, noLessons } from './lessons.ts';

const find = (at, offered, answered?) => ({ at, answered, facts: { offered } });

test('an action answers the latest find that offered it, or else the very last, and each only once', () => {
  const finds = [find(1, ['a']), find(2, ['b']), find(3, ['c'])];
  expect(intentBehind(finds, { action: 'a', began: 9 })).toBe(finds[0]);
  expect(intentBehind(finds, { action: 'z', began: 9 })).toBe(finds[2]);
  expect(intentBehind([finds[0], find(2, ['b'], true)], { action: 'b', began: 9 })).toBeUndefined();
});

test('it answers no find that came after it, or long before', () => {
  expect(intentBehind([find(5, ['a'])], { action: 'a', began: 4 })).toBeUndefined();
  expect(intentBehind([find(5, ['a'])], { action: 'a', began: 3_600_000 })).toBeUndefined();
});

test('what a workspace has learnt stays bounded', () => {
  const lessons = Array.from({ length: 2_000 }, (_, revision) => {
    return { type: 'intent.taught', revision, facts: { action: 'a', intent: `int_${revision}` } };
  }).reduce(evolveLessons, noLessons());
  expect([lessons.byAction.get('a').length, lessons.byAction.get('a').at(-1), lessons.answered.size]).toEqual(
    [32, 1_999, 1_000],
  );
});
