import { join } from 'node:path';
import { succeeded } from '../support/client.ts';
import { needsData, plainSearch, readLoCoMo } from './data-sets.mjs';
import { load, median, timed } from './load.mjs';
import { CHARTER } from './recall.bench.mjs';
import { residentMiB, serve } from './serve.mjs';

const TOP = 10;
const SCOPE = 'project/large';

/** Distinct texts with the words of real ones: the first half of one turn, and the second half of another. */
function textsFrom(turns, count) {
  const words = turns.map(({ text }) => text.split(' '));
  return Array.from({ length: count }, (_, at) => {
    const [one, other] = [at, at + 17 * Math.floor(at / words.length)].map((n) => words[n % words.length]);
    return [...one.slice(0, one.length / 2 + 1), ...other.slice(other.length / 2 + 1), `(${at})`].join(' ');
  });
}

export async function run({ data, quick, report, cleanUp }) {
  if (!data) return needsData('memory-scale');
  const conversations = readLoCoMo(data);
  const texts = textsFrom(
    conversations.flatMap(({ turns }) => turns),
    quick ? 10_000 : 100_000,
  );
  const questions = conversations.flatMap((one) => one.questions).map(({ question }) => question);
  const { url, home, owner, server } = await serve(cleanUp, { charter: CHARTER });
  const session = await owner.spawn('keeper');
  const recall = async (query) => succeeded(await session.post('/v1/recall', { query, limit: TOP }));

  let next = 0;
  const headers = { authorization: `Bearer ${session.token}`, 'content-type': 'application/json' };
  const request = () => {
    const memory = { scope: SCOPE, type: next % 2 ? 'fact' : 'episode', content: texts[next++] };
    return { path: '/v1/memories', headers, body: JSON.stringify(memory) };
  };
  const { rate } = await load({ url, request }, { clients: 64, count: texts.length });

  await server.restart();
  await server.ready();
  const idle = await residentMiB(server);
  const first = await timed(() => recall(questions[0]));
  const search = plainSearch(texts, join(home, 'plain.db'));
  const [bare, ours] = [[], []];
  for (const question of questions) {
    bare.push(await timed(() => search(question, TOP)));
    ours.push(await timed(() => recall(question)));
  }
  const mean = (times) => times.reduce((sum, time) => sum + time) / times.length;
  const title = `${texts.length.toLocaleString('en')} memories in one scope`;
  report(
    `${title}: ${questions.length} questions, one at a time`,
    Object.entries({ median, mean }).map(([measure, of]) => {
      return {
        measure,
        'bare FTS5 ms': of(bare),
        'recall over HTTP ms': of(ours),
        ratio: of(ours) / of(bare),
      };
    }),
  );
  report(`${title}: the whole server`, [
    {
      'remembered/s': rate,
      'first recall after a start, s': first / 1000,
      'resident before it, MiB': idle,
      'resident after the questions, MiB': await residentMiB(server),
    },
  ]);
}
