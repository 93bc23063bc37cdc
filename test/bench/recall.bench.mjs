import { CONTRADICTIONS, LOOK_ALIKES } from '../../services/memory/testing/fact-pairs.ts';
import { succeeded } from '../support/client.ts';
import { needsData, plainSearch, readLoCoMo, scoreParts } from './data-sets.mjs';
import { serve } from './serve.mjs';

const TOP = 10;

export const CHARTER = `
org: bench
members: { owner: { tier: executive } }
agents:
  keeper: { permissions: [{ allow: "memory:*:*", mode: auto }] }
`;

const remember = async (client, memory) => succeeded(await client.post('/v1/memories', memory)).id;

async function contradictions(session, report) {
  const marked = async (name, pairs) => {
    let count = 0;
    for (const [at, [older, newer]] of pairs.entries()) {
      const scope = `${name}/${at}`;
      const id = await remember(session, { scope, content: older, at: '30d' });
      await remember(session, { scope, content: newer });
      count += succeeded(await session.get(`/v1/memories/${id}`)).stale;
    }
    return count;
  };
  const [rightly, wrongly] = [await marked('opposed', CONTRADICTIONS), await marked('alike', LOOK_ALIKES)];
  report('Model-labelled pairs of facts', [
    {
      'contradictions marked': `${rightly} of ${CONTRADICTIONS.length}`,
      'look-alikes marked': `${wrongly} of ${LOOK_ALIKES.length}`,
      'precision %': (100 * rightly) / (rightly + wrongly),
      'recall %': (100 * rightly) / CONTRADICTIONS.length,
    },
  ]);
}

/** Each turn is one episode, and each conversation one scope. */
async function evidence(session, conversations, dated) {
  const questions = [];
  for (const { id, turns, questions: asked } of conversations) {
    const scope = `${dated ? 'dated' : 'undated'}/${id}`;
    const ids = new Map();
    for (const { id: turn, text, at } of turns)
      ids.set(
        turn,
        await remember(session, { scope, type: 'episode', content: text, at: dated ? at : undefined }),
      );
    const search = plainSearch(turns.map(({ text }) => text));
    questions.push(...asked.map((one) => ({ ...one, scope, ids, turns, search })));
  }
  const share = (wanted, found) => wanted.filter((one) => found.includes(one)).length / wanted.length;
  return scoreParts(dated ? 'With each turn’s time' : 'Without times', questions, {
    FTS5: ({ question, evidence, turns, search }) =>
      share(
        evidence,
        search(question, TOP).map((at) => turns[at].id),
      ),
    async Charter({ question: query, evidence, scope, ids }) {
      const { items } = succeeded(await session.post('/v1/recall', { query, scope, limit: TOP }));
      return share(
        evidence.map((turn) => ids.get(turn)),
        items.map(({ id }) => id),
      );
    },
  });
}

export async function run({ data, report, cleanUp }) {
  const { owner } = await serve(cleanUp, { charter: CHARTER });
  const session = await owner.spawn('keeper');
  await contradictions(session, report);
  if (!data) return needsData('LoCoMo');
  const conversations = readLoCoMo(data);
  const rows = [
    ...(await evidence(session, conversations, true)),
    ...(await evidence(session, conversations, false)),
  ];
  report(`LoCoMo: the share of evidence turns in the top ${TOP}`, rows);
}
