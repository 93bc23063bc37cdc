import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { succeeded } from '../support/client.ts';
import { startUpstream } from '../support/upstream.ts';
import { needsData, plainSearch, readToolE, scoreParts } from './data-sets.mjs';
import { embed, serveSentenceModel } from './sentence-model.mjs';
import { serve } from './serve.mjs';

const TOP = 5;
const PAST_USES = 10;

const nameOf = (tool) => tool.replace(/\W+/g, '_');

/** Each tool is an action of one integration. The actions that Charter knows of itself compete with them. */
function charterOf(tools, url, models) {
  const actions = Object.entries(tools).map(([tool, description]) => [
    nameOf(tool),
    { description, request: 'POST /' },
  ]);
  return JSON.stringify({
    org: 'bench',
    members: { owner: { tier: 'executive' } },
    models,
    integrations: { t: { kind: 'http', url, actions: Object.fromEntries(actions) } },
    agents: { seeker: { permissions: [{ allow: 't:*:*', mode: 'auto' }] } },
  });
}

async function find(client, intent) {
  return succeeded(await client.post('/v1/find', { intent, limit: TOP })).items.map(({ action }) => action);
}

/** `past` is the queries that are added to each tool's text. */
function baseline(tools, past = []) {
  const names = Object.keys(tools);
  const said = Map.groupBy(past, ({ tool }) => tool);
  const search = plainSearch(
    names.map((name) => [name, tools[name], ...(said.get(name) ?? []).map(({ query }) => query)].join(' ')),
  );
  return ({ query, tool }) => search(query, TOP).some((at) => names[at] === tool);
}

/** Setting ten queries of each tool aside leaves mostly the large tools'. This gives each its share of `all` again. */
function weighted(some, all) {
  const [left, before] = [some, all].map((queries) => Map.groupBy(queries, ({ tool }) => tool));
  return some.map((one) => ({ ...one, weight: before.get(one.tool).length / left.get(one.tool).length }));
}

export async function run({ data, quick, report, cleanUp }) {
  if (!data) return needsData('find');
  const { tools, queries } = readToolE(data);
  const sample = (some) => (quick ? some.filter((_, at) => at % 9 === 0) : some);
  const upstream = await startUpstream();
  cleanUp.defer(upstream.stop);
  const start = async (models) =>
    (await serve(cleanUp, { charter: charterOf(tools, upstream.url, models) })).owner;
  const measure = (title, owner, asked, past) =>
    scoreParts(title, sample(asked), {
      FTS5: baseline(tools, past),
      Charter: async ({ query, tool }) => (await find(owner, query)).includes(`t:${nameOf(tool)}`),
    });

  const rows = await measure('No model', await start(), queries);

  // The file keeps similar queries together, so a tool's first ten say less about its others than any ten do.
  const shuffled = queries.toSorted((one, other) =>
    hash('md5', one.query) < hash('md5', other.query) ? -1 : 1,
  );
  for (const [which, order] of Object.entries({
    'drawn at random': shuffled,
    'the first in the file': queries,
  })) {
    const past = [...Map.groupBy(order, ({ tool }) => tool).values()].flatMap((all) =>
      all.slice(0, PAST_USES),
    );
    const owner = await start();
    const session = await owner.spawn('seeker');
    for (const { query, tool } of past) {
      await find(session, query);
      succeeded(await session.do(`t:${nameOf(tool)}`));
    }
    const said = new Set(past.map(({ query }) => query));
    const others = queries.filter(({ query }) => !said.has(query));
    rows.push(...(await measure(`After ${PAST_USES} past uses, ${which}`, owner, others, past)));
    if (order === shuffled)
      rows.push(...(await measure('The same, weighted', owner, weighted(others, queries), past)));
  }

  // Otherwise the model's own speed would decide which queries fall back to words alone.
  for (const { query } of sample(queries)) await embed(query);
  const { settings, embedded } = await serveSentenceModel(cleanUp);
  const hybrid = await start(settings);
  for (let before = -1; embedded.length <= Object.keys(tools).length || embedded.length > before + 1;) {
    before = embedded.length;
    await find(hybrid, 'ready');
    await sleep(1_000);
  }
  rows.push(...(await measure('With embeddings', hybrid, queries)));
  report(`ToolE: the right action is in the top ${TOP}`, rows);
}
