import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { IntentIndex, Leaders, queryOf, ranker, termsOf, TextIndex } from './index.ts';

const TEXTS = [
  'Deploy target is Vercel',
  'The configuration lives in readFile.ts',
  'Le café ferme à midi',
  '本番環境のデプロイは金曜日に禁止です',
  'Резервные копии хранятся неделю',
  'The parser is written in C++',
  'The billing service is written in C#',
  'Die Hauptstraße ist gesperrt',
  '배포는 금요일에 합니다',
  'We bought a second server 🚀',
];
const rank = ranker(TEXTS, (text) => text);

test.each([
  ['deployment process', 0],
  ['"deploy" AND (target* OR -x) NEAR/2 ^:', 0],
  ['config', 1],
  ['read file', 1],
  ['CAFE', 2],
  ['デプロイ', 3],
  ['резервная копия', 4],
  ['c++', 5],
  ['C#?', 6],
  ['hauptstrasse', 7],
  ['배포', 8],
  ['what did we buy', 9],
  ['🚀', 9],
])('%s finds its text', (query, wanted) => {
  expect(rank(query)[0]?.item).toBe(TEXTS[wanted]);
});

test.each(['', '?!*', 'the', 'zebra'])('%j matches nothing', (query) => {
  expect(rank(query)).toEqual([]);
});

const text = fc
  .array(fc.constantFrom('deploy', 'deploys', 'config', 'configure', 'alpha', 'the', '東京', 'x1'))
  .map((words) => words.join(' '));

function scoresOf(indexes, query) {
  const tuning = { saturation: 1.2, lengthPenalty: 0.75 };
  return TextIndex.score(indexes, queryOf(query), tuning).flatMap((scores) => [...scores]);
}

function indexOf(texts) {
  const index = new TextIndex();
  texts.forEach((one, slot) => index.add(slot, termsOf(one)));
  return index;
}

const closeTo = (scores) => scores.map((score) => expect.closeTo(score, 4));

test('several indexes score as one would', async () => {
  await fc.assert(
    fc.property(fc.array(text), fc.array(text), text, (some, others, query) => {
      expect(scoresOf([indexOf(some), indexOf(others)], query)).toEqual(
        closeTo(scoresOf([indexOf([...some, ...others])], query)),
      );
    }),
    { seed: 1 },
  );
});

test('a removed text leaves no trace in any score', async () => {
  await fc.assert(
    fc.property(text, fc.array(text), text, (removed, kept, query) => {
      const index = indexOf([removed, ...kept]);
      index.remove(0, termsOf(removed));
      expect(scoresOf([index], query)).toEqual(closeTo([0, ...scoresOf([indexOf(kept)], query)]));
    }),
    { seed: 2 },
  );
});

test('the leaders are the head of a stable sort', async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(5)), fc.integer({ min: 1, max: 6 }), (scores, limit) => {
      const leaders = new Leaders(limit);
      scores.forEach((score, item) => leaders.offer(item, score));
      const all = scores.map((score, item) => ({ item, score })).filter(({ score }) => score > 0);
      expect(leaders.ranked).toEqual(all.sort((a, b) => b.score - a.score).slice(0, limit));
    }),
    { seed: 3 },
  );
});

test('examples teach an entry new words, in any order, and lend nothing to one that does not match', () => {
  const scoresWith = (examples) => {
    const index = new IntentIndex();
    index.set(0, 'Print a label', examples);
    index.set(1, 'Weigh a parcel', ['how heavy is this parcel']);
    index.set(2, 'Refund an order', []);
    return [...index.score('get the parcel ready for the courier')];
  };
  const examples = ['ready for the courier', 'sticker for a parcel'];
  const [label, weigh, refund] = scoresWith(examples);
  expect(scoresWith([])[0]).toBe(0);
  expect([label > weigh, weigh > 0, refund]).toEqual([true, true, 0]);
  expect(scoresWith(examples.toReversed())).toEqual(closeTo([label, weigh, refund]));
});
