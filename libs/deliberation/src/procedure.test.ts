import { parseCharter, type Charter } from '@charter/charter';
import { describe, expect, test } from '@jest/globals';
import { conclude, nextStep, speak, type Brief, type Spoken } from './index.ts';

const { charter } = parseCharter({
  'charter.yaml': `org: acme
members: { louis: { tier: executive } }
models: { default: { provider: openai-compatible, url: "http://127.0.0.1/v1", model: m } }
dialectic: { rounds: 3, spend: 0.01 }`,
  'VALUES.md': '1. **Honest.** Be so.\n',
}) as { charter: Charter };

async function argue(said: object[], { kind = 'question', cost = 0, matter = {} } = {}) {
  const brief = { charter, kind, workspace: 'default', grounds: [], matter } as Brief;
  const turns: Spoken[] = [];
  const answer = async (_model, _prompt, form) => ({
    value: form.parse(said[turns.length]),
    spend: { inputTokens: 0, outputTokens: 0, cost },
  });
  for (let step = nextStep(brief, turns); step; step = nextStep(brief, turns))
    turns.push(await speak({ answer }, brief, turns, step));
  return conclude(brief, turns).conclusion;
}

const opening = [
  { claims: [{ text: 'Go.' }] },
  { objections: [{ text: 'No backup.' }, { text: 'It is Friday.' }] },
];
const proceed = { verdict: 'proceed', reason: 'Sound.', cites: ['[Honest]'] };
const answered = [
  {
    answers: [
      { objection: 'o1', text: 'We will take one.', concede: true },
      { objection: 'o2', text: 'It is Monday.', concede: false },
    ],
  },
  { objections: [], withdrawn: [{ objection: 'o2', text: 'So it is.' }] },
];

describe('a deliberation', () => {
  test('tells an objection that changed the plan from one that was answered', async () => {
    expect(await argue([...opening, ...answered, proceed])).toMatchObject({
      finding: 'proceed',
      closedBy: 'agreement',
      fates: { o1: 'conceded', o2: 'withdrawn' },
      cited: [{ id: 'value:honest' }],
    });
  });

  test('cannot clear a call against which an objection was conceded or upheld', async () => {
    expect((await argue([...opening, ...answered, proceed], { kind: 'challenge' })).finding).toBe('unsure');
    expect((await argue([...opening, { ...proceed, upheld: ['o1'] }], { cost: 5_000 })).finding).toBe(
      'unsure',
    );
  });

  test('goes to the adjudicator once its spend is reached', async () => {
    expect(await argue([...opening, proceed], { cost: 5_000 })).toMatchObject({
      closedBy: 'spend',
      rounds: 1,
    });
  });

  test('does not cut a long matter short', async () => {
    expect((await argue([], { matter: { text: 'x'.repeat(100_000) } })).failure).toBe('too-large');
  });
});
