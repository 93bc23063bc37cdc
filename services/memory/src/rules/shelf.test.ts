import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { CONTRADICTIONS, LOOK_ALIKES } from '../../testing/fact-pairs.ts';
import { rank } from './ranking.ts';
import { Shelf } from './shelf.ts';

const DAY = 86_400_000;
const NOW = Date.UTC(2027, 0, 1);

/** Each memory's id is its text. */
function shelfOf(memories) {
  const shelf = new Shelf();
  memories.forEach(({ text, key, type = 'fact', days = 0, confidence = 0.8, erased }, revision) => {
    const facts = { id: text, type, scope: 's', at: NOW - days * DAY, confidence };
    const event = { type: 'memory.stored', revision, at: NOW, principal: 'member:ann', facts };
    shelf.apply({ event, content: erased ? undefined : { text, key } });
  });
  return shelf;
}

const ranked = (shelf, text) => rank([shelf], { text, limit: 20, now: NOW });
const order = (memories, text) => ranked(shelfOf(memories), text).map(({ item }) => item.memory.id);

function marks([older, newer]) {
  const shelf = shelfOf([{ text: newer }, { text: older, days: 9 }]);
  return shelf.view(shelf.get(older)).stale;
}

describe('contradiction', () => {
  test('on the model-labelled pairs, precision is at least 95% and most are found', () => {
    const [rightly, wrongly] = [CONTRADICTIONS, LOOK_ALIKES].map((pairs) => pairs.filter(marks).length);
    expect(rightly / (rightly + wrongly)).toBeGreaterThanOrEqual(0.95);
    expect(rightly / CONTRADICTIONS.length).toBeGreaterThan(0.8);
  });

  test.each([
    ['The database is PostgreSQL', 'The database is 40 GB', false],
    ['The database is PostgreSQL', 'The database is read-only', false],
    ['The budget is $500', 'The budget is tight', false],
    ['Ann works at Acme', 'Ann works at night', false],
    ['The pipeline deploys to staging', 'The pipeline deploys to production', false],
    ['Alice is in Engineering', 'Alice is in London', false],
    ['Marta lives in Lisbon', 'Marta lives in Portugal', false],
    ['The office is in Berlin', 'The office is in Building 4', false],
    ['The deadline is Friday', 'The deadline is 5pm', false],
    ['The timeout is 60 seconds', 'The timeout is 1 minute', false],
    ['The library is React', 'The library is MIT licensed', false],
    ['Alice is in London', 'Alice is in Paris', true],
    ['The database is in us-east-1', 'The database is in eu-west-1', true],
    ['We deploy to Heroku', 'We deploy to Vercel', true],
    ['The package manager is Yarn', 'The package manager is pnpm', true],
    ['The ticket status is open', 'The ticket status is resolved', true],
    ['deploy target is heroku', 'Deploy target is Vercel', true],
  ])('%j, then %j: %s', (older, newer, stale) => {
    expect(marks([older, newer])).toBe(stale);
  });

  test('different keys mean different things', () => {
    const shelf = shelfOf([
      { text: 'Deploy target is Heroku', key: 'api', days: 1 },
      { text: 'Deploy target is Vercel', key: 'site' },
    ]);
    expect(shelf.view(shelf.memories[0]).stale).toBe(false);
  });

  test('in any order of storing, and at any confidence, the newest stands and ranks first', async () => {
    const hosts = ['Vercel', 'Heroku', 'Render', 'Netlify'];
    const confidences = fc.array(fc.double({ min: 0, max: 1, noNaN: true }), { minLength: 4, maxLength: 4 });
    const storing = fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 });
    await fc.assert(
      fc.property(
        storing,
        confidences,
        fc.boolean(),
        fc.constantFrom(...hosts),
        (ages, sure, keyed, asked) => {
          const textOf = (age) => (keyed ? `${hosts[age]} it is` : `Deploy target is ${hosts[age]}`);
          const shelf = shelfOf(
            ages.map((age) => ({
              text: textOf(age),
              days: age,
              confidence: sure[age],
              key: keyed ? 'k' : undefined,
            })),
          );
          const views = ranked(shelf, `deploy ${asked}`).map(({ item }) => shelf.view(item.memory));
          expect(views[0]).toMatchObject({ id: textOf(0), stale: false });
          for (const view of views.slice(1)) expect(view.contradictedBy).toBe(textOf(0));
        },
      ),
      { seed: 1 },
    );
  });
});

describe('ranking', () => {
  test('of equal matches, the newer and the surer come first', () => {
    const [one, other] = ['cache alpha', 'cache omega'];
    expect(order([{ text: one }, { text: other, days: 200 }], 'cache')).toEqual([one, other]);
    expect(order([{ text: one }, { text: other, confidence: 0.3 }], 'cache')).toEqual([one, other]);
  });

  test('an episode fades soonest, and a procedure last', () => {
    const types = ['procedure', 'fact', 'episode'];
    const memories = types.map((type) => ({ text: `cache ${type}`, type, days: 90 }));
    expect(order(memories, 'cache')).toEqual(memories.map(({ text }) => text));
  });

  test('an old answer still beats a new passing mention', () => {
    const answer = 'Rotate the signing key with vault rotate';
    expect(order([{ text: answer, days: 2_000 }, { text: 'A key point' }], 'rotate signing key')[0]).toBe(
      answer,
    );
  });

  test('the reply to a question that matches is found with it', () => {
    const lines = ['Ann: Which region failed?', 'Bo: Frankfurt again', 'Ann: Lunch now'];
    expect(
      order(
        lines.map((text) => ({ text })),
        'failed region',
      ),
    ).toEqual(lines.slice(0, 2));
  });

  test('once a memory is forgotten, the scope ranks as it does when read afresh', async () => {
    const text = fc.array(fc.constantFrom('cache', 'caches', 'queue', 'Ann:', 'why?'), { minLength: 1 });
    const memory = fc.record({
      text: text.map((words) => words.join(' ')),
      type: fc.constantFrom('fact', 'episode'),
    });
    const memories = fc.uniqueArray(memory, { minLength: 1, selector: (one) => one.text });
    const answers = (shelf) =>
      ranked(shelf, 'cache queue').map(({ item, score }) => [shelf.view(item.memory), score.toFixed(4)]);
    await fc.assert(
      fc.property(memories, fc.nat(), (stored, chosen) => {
        const gone = stored[chosen % stored.length];
        const shelf = shelfOf(stored);
        shelf.apply({
          event: { type: 'memory.forgotten', revision: stored.length, facts: { id: gone.text } },
        });
        expect(answers(shelf)).toEqual(
          answers(shelfOf(stored.map((one) => ({ ...one, erased: one === gone })))),
        );
      }),
      { seed: 2 },
    );
  });
});
