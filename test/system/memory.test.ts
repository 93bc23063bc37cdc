import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { startScriptedModel } from '../../libs/models/testing/scripted-model.ts';
import { eventually, startSystem, startUpstream, succeeded, writeFiles } from '../support/system.ts';

let system, upstream, model, louis;

const charter = ({ models = '', scribe = 'memory:*:project/*' } = {}) => `
org: acme
members:
  louis: { tier: executive }
  carol: { tier: auditor }
${models}
integrations:
  crm:
    kind: http
    url: ${upstream.url}
    actions:
      refund: { request: "POST /orders/{order}/refunds", permission: "refund:orders/{order}" }
workspaces:
  engineering:
    agents:
      scribe:
        permissions:
          - { allow: "${scribe}", mode: auto, delegatable: true }
          - { deny: "memory:*:project/secret/*" }
      clerk:
        permissions:
          - { allow: "memory:*:shop/*", mode: auto }
          - { allow: "crm:refund:orders/1", mode: auto }
      reader: { permissions: [{ allow: "memory:read:shop/*", mode: auto }] }
      asker: { permissions: [{ allow: "memory:*:shop/*", mode: approve }] }
      helper: {}
  support:
    agents:
      scribe: { permissions: [{ allow: "memory:*:*", mode: auto }] }
`;

beforeAll(async () => {
  [upstream, model] = await Promise.all([startUpstream(), startScriptedModel()]);
  system = await startSystem({ charter: charter() });
  louis = system.as(system.owner);
});
afterAll(() => Promise.all([system?.stop(), upstream?.stop(), model?.stop()]));

const remember = async (who, scope, content, more = {}) =>
  succeeded(await who.post('/v1/memories', { scope, content, ...more })).id;
const recall = async (who, query, scope?, more = {}) =>
  succeeded(await who.post('/v1/recall', { query, scope, ...more })).items;
const show = async (id) => (await louis.get(`/v1/memories/${id}`)).body;
const idsOf = (items) => items.map(({ id }) => id);

describe('recall', () => {
  test('"deployment process" gives the fact, the procedure, the episode and then the stale fact', async () => {
    const scribe = await system.spawn('scribe');
    const scope = 'project/deploys';
    const vercel = await remember(scribe, scope, 'Deploy target is Vercel', { at: '15d', confidence: 0.9 });
    await remember(scribe, scope, 'Deploy target is Heroku', { at: '370d', confidence: 0.6 });
    await remember(scribe, scope, 'Lunch is at noon');
    await remember(scribe, scope, 'Mar 15: Deploy failed, DB migration missing', {
      type: 'episode',
      at: '92d',
    });
    await remember(scribe, scope, 'Run e2e tests before deploy', {
      type: 'procedure',
      at: '31d',
      confidence: 0.85,
    });

    const { stdout } = await system.cli(['recall', 'deployment process'], { token: scribe.token });
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => line.split(/ {2,}/).slice(0, 4)),
    ).toEqual([
      ['TYPE', 'AGE', 'CONFIDENCE', 'CONTENT'],
      ['fact', '2w ago', '90%', 'Deploy target is Vercel'],
      ['procedure', '1mo ago', '85%', 'Run e2e tests before deploy'],
      ['episode', '3mo ago', '-', 'Mar 15: Deploy failed, DB migration missing'],
      ['fact', '1y ago', '60%', 'Deploy target is Heroku (STALE - contradicted)'],
    ]);
    expect(await recall(scribe, 'Heroku', scope)).toMatchObject([
      { id: vercel, stale: false, session: scribe.id, scope },
      { stale: true, contradictedBy: vercel },
    ]);
  });

  test('the same sentence 200 times is one memory, reinforced', async () => {
    const scribe = await system.spawn('scribe');
    const said = (n) => (n % 2 ? 'The cache is warmed nightly' : 'the cache is  warmed nightly.');
    const ids = await Promise.all(
      Array.from({ length: 200 }, (_, n) =>
        remember(scribe.via(system.urls[n % system.urls.length]), 'project/repeats', said(n)),
      ),
    );
    expect(new Set(ids).size).toBe(1);
    expect(await recall(scribe, 'cache', 'project/repeats')).toMatchObject([
      { times: 200, confidence: 0.99 },
    ]);
  });

  test('other languages and punctuation work', async () => {
    const scope = 'project/東京';
    const id = await remember(louis, scope, '本番環境のデプロイは金曜日に禁止です');
    const cafe = await remember(louis, scope, 'Le café ferme à midi');
    expect(idsOf(await recall(louis, 'デプロイ', scope))).toEqual([id]);
    expect(idsOf(await recall(louis, '"CAFE" AND (x* OR -y) NEAR/2 \u0000^:', scope))).toEqual([cafe]);
    expect(await recall(louis, '?!*', scope)).toEqual([]);
  });

  test('a procedure gains and loses confidence, once for each session', async () => {
    const [one, other] = [await system.spawn('scribe'), await system.spawn('scribe')];
    const id = await remember(one, 'project/trials', 'Restart the worker first', { type: 'procedure' });
    const tried = async (who, worked) => (await who.post(`/v1/memories/${id}/trials`, { worked })).body;
    expect(await tried(one, true)).toMatchObject({ confidence: 0.84, worked: 1 });
    expect(await tried(one, true)).toMatchObject({ confidence: 0.84, worked: 1 });
    expect(await tried(other, false)).toMatchObject({ confidence: 0.7, worked: 1, failed: 1 });
  });

  test.each([
    [{ scope: 'project/../shop' }, /\.\./],
    [{ scope: 'project/*' }, /\*/],
    [{ content: ' \n' }, /blank/],
    [{ at: 'soon' }, /neither a time/],
    [{ at: '2999-01-01' }, /has passed/],
    [{ confidence: 90 }, /confidence/],
  ])('%j is refused with its cause', async (wrong, cause) => {
    const { status, body } = await louis.post('/v1/memories', { scope: 'project/x', content: 'x', ...wrong });
    expect([status, body.detail]).toEqual([400, expect.stringMatching(cause)]);
  });

  test('with an embeddings model it finds by meaning, and goes on by words when that is down', async () => {
    const scope = 'project/meaning';
    const car = await remember(louis, scope, 'The sedan needs tyres');
    const rota = await remember(louis, scope, 'The rota changes on Mondays');
    expect(await recall(louis, 'Kraftfahrzeug', scope)).toEqual([]);
    model.embed = (text) => (/sedan|Kraftfahrzeug/.test(text) ? [1, 0] : [0, 1]);
    const models = `models: { embeddings: { provider: openai-compatible, url: "${model.url}", model: small } }`;
    succeeded(await system.apply(charter({ models })));
    await eventually(async () => expect(idsOf(await recall(louis, 'Kraftfahrzeug', scope))).toEqual([car]));
    await model.stop();
    expect(idsOf(await recall(louis, 'rota', scope))).toEqual([rota]);
    succeeded(await system.apply(charter()));
  });
});

describe('scopes', () => {
  test('no query returns a memory outside the caller’s scopes', async () => {
    const scopes = ['a', 'a/b', 'a/b/c', 'a/c', 'a-b', 'b', 'b/b', 'secret', 'secret/a'].map(
      (s) => `project/${s}`,
    );
    const words = ['zircon', 'topaz', 'garnet'];
    const stored = [];
    for (const scope of [...scopes, 'hr'])
      for (const word of words)
        stored.push({ scope, word, id: await remember(louis, scope, `${word} stone`) });
    await remember(system.as(system.owner, 'support'), 'project/a', 'zircon topaz garnet');
    const parent = await system.spawn('scribe');
    const patterns = [...scopes, 'project/*', 'project/a/*', 'project/*/b'].filter(
      (one) => !/secret/.test(one),
    );
    const covers = (pattern, scope) =>
      new RegExp(`^${pattern.replace(/\*$/, '.+').replace('*', '[^/]+')}$`).test(scope);

    await fc.assert(
      fc.asyncProperty(
        fc.subarray(patterns, { minLength: 1, maxLength: 3 }),
        fc.constantFrom(...words),
        fc.option(fc.constantFrom('project', '*', 'hr', ...scopes), { nil: undefined, freq: 2 }),
        fc.constantFrom(...stored),
        async (held, word, within, guessed) => {
          const child = await parent.spawn('helper', {
            permissions: held.map((one) => `memory:read:${one}`),
          });
          const mayRead = ({ scope }) => !/secret/.test(scope) && held.some((one) => covers(one, scope));
          const isWithin = ({ scope }) => !within || within === '*' || `${scope}/`.startsWith(`${within}/`);
          const { body } = await child.post('/v1/recall', { query: word, scope: within, limit: 100 });
          const wanted = stored.filter((one) => one.word === word && mayRead(one) && isWithin(one));
          expect(idsOf(body.items ?? []).sort()).toEqual(idsOf(wanted).sort());
          expect((await child.get('/v1/memories')).body.items.filter((one) => !mayRead(one))).toEqual([]);
          expect((await child.get(`/v1/memories/${guessed.id}`)).status).toBe(mayRead(guessed) ? 200 : 404);
        },
      ),
      { seed: 6, numRuns: 30 },
    );
  });

  test('scope comes before ranking, so better matches elsewhere crowd nothing out', async () => {
    for (let n = 0; n < 5; n++) await remember(louis, 'hr/pay', `quokka quokka ${n}`);
    const id = await remember(louis, 'shop/zoo', 'Among many other animals we once saw a quokka');
    expect(idsOf(await recall(await system.spawn('reader'), 'quokka', undefined, { limit: 1 }))).toEqual([
      id,
    ]);
  });

  test('writing needs memory:write in mode auto, and only people correct or forget', async () => {
    const memory = { scope: 'shop/rules', content: 'Gifts are wrapped' };
    for (const who of [
      await system.spawn('reader'),
      await system.spawn('asker'),
      await system.member('carol'),
    ])
      expect((await who.post('/v1/memories', memory)).status).toBe(403);
    const clerk = await system.spawn('clerk');
    const id = await remember(clerk, memory.scope, memory.content);
    expect((await clerk.delete(`/v1/memories/${id}`)).status).toBe(403);
    expect((await clerk.put(`/v1/memories/${id}`, { content: 'No' })).status).toBe(403);
    expect((await system.as(system.owner, 'support').delete(`/v1/memories/${id}`)).status).toBe(404);
    const { status, body } = await clerk.post('/v1/recall', { query: 'pay', scope: 'hr' });
    expect([status, body.detail]).toEqual([403, expect.stringContaining('memory:read:hr')]);
  });

  test('the graph does not show a child what its parent remembered', async () => {
    const parent = await system.spawn('scribe');
    const id = await remember(parent, 'project/private', 'The vault is behind the fern');
    await recall(parent, 'fern');
    const child = await parent.spawn('helper', { permissions: ['memory:read:project/other'] });
    const replies = await Promise.all([
      ...[`why/${child.id}`, `why/${id}`, `impact/${child.id}`].map((path) => child.get(`/v1/${path}`)),
      parent.get(`/v1/why/${parent.id}`),
    ]);
    expect(idsOf(replies.at(-1).body.nodes)).toContain(id);
    expect(JSON.stringify(replies)).not.toContain('fern');
  });

  test('an approved request opens a scope, and a stricter charter closes one at once', async () => {
    const scribe = await system.spawn('scribe');
    const [near, far] = [
      await remember(louis, 'project/ocelot', 'ocelot'),
      await remember(louis, 'zoo', 'ocelot'),
    ];
    const { approval } = (
      await scribe.post('/v1/requests', { permission: 'memory:read:zoo', reason: 'Cats' })
    ).body;
    expect(idsOf(await recall(scribe, 'ocelot'))).toEqual([near]);
    succeeded(await louis.post(`/v1/queue/${approval}/approve`));
    expect(idsOf(await recall(scribe, 'ocelot')).sort()).toEqual([near, far].sort());
    succeeded(await system.apply(charter({ scribe: 'memory:*:project/other' })));
    expect(idsOf(await recall(scribe, 'ocelot'))).not.toContain(near);
    succeeded(await system.apply(charter()));
  });
});

describe('continuity', () => {
  test('a session leaves an episode, which the next is offered and its actions cite', async () => {
    const first = await system.spawn('clerk', { task: 'Refund the broken kettle' });
    await first.do('crm:refund', { order: '1', card: 'private-argument' });
    await first.do('crm:refund', { order: '2' });
    succeeded(await louis.delete(`/v1/sessions/${first.id}`));

    const next = await system.spawn('clerk', { task: 'Another kettle arrived broken' });
    const before = (await next.do('crm:refund', { order: '1' })).body.id;
    const { memories } = (await next.get('/v1/status')).body;
    expect(memories).toMatchObject([{ type: 'episode', scope: 'shop/episodes', session: first.id }]);
    expect(memories[0].content).toBe(
      'clerk had the task "Refund the broken kettle". Actions: crm:refund done (crm:refund:orders/1); crm:refund denied (crm:refund:orders/2).',
    );
    expect(await recall(await system.spawn('reader'), 'kettle')).toEqual([]);

    const after = (await next.do('crm:refund', { order: '1' })).body.id;
    const { id } = memories[0];
    const { nodes, edges } = (await louis.get(`/v1/why/${after}`)).body;
    expect(edges).toContainEqual({ from: after, type: 'used', to: id });
    expect(nodes.find((node) => node.id === id)).toMatchObject({
      type: 'evidence',
      details: { text: memories[0].content },
    });
    expect(idsOf((await louis.get(`/v1/why/${before}`)).body.nodes)).not.toContain(id);
    const own = (await next.get(`/v1/why/${after}`)).body;
    expect(idsOf(own.nodes)).toContain(id);
    expect(JSON.stringify(own)).not.toContain('Refund the broken');
    expect((await louis.put(`/v1/memories/${id}`, { content: 'Nothing happened' })).status).toBe(409);
  });

  test('an agent that only reads memory leaves an episode too', async () => {
    const first = await system.spawn('reader', { task: 'Count the marmalade' });
    succeeded(await louis.delete(`/v1/sessions/${first.id}`));
    expect(await recall(await system.spawn('reader'), 'marmalade')).toMatchObject([{ session: first.id }]);
  });

  test('a session with no memory permission leaves one that only people can read', async () => {
    const support = system.as(system.owner, 'support');
    const child = await (await support.spawn('scribe')).spawn('scribe', { task: 'Polish the samovar' });
    succeeded(await support.delete(`/v1/sessions/${child.id}`));
    expect(await recall(support, 'samovar')).toMatchObject([{ type: 'episode', session: child.id }]);
    expect(await recall(await support.spawn('scribe'), 'samovar')).toEqual([]);
  });

  test('an outcome counts against the procedure that its session was given', async () => {
    const id = await remember(louis, 'shop/howto', 'Weigh the parcel twice', { type: 'procedure' });
    const clerk = await system.spawn('clerk');
    await recall(clerk, 'parcel');
    succeeded(await louis.post('/v1/outcomes', { about: clerk.id, ok: false }));
    await eventually(async () => expect(await show(id)).toMatchObject({ failed: 1, confidence: 0.64 }));
  });

  test('erasing a session forgets the episode that quotes its task', async () => {
    const clerk = await system.spawn('clerk', { task: 'Write to Ms Pemberton' });
    succeeded(await louis.delete(`/v1/sessions/${clerk.id}`));
    expect(await recall(louis, 'Pemberton')).toHaveLength(1);
    succeeded(await louis.post('/v1/erasures', { id: clerk.id }));
    await eventually(async () => expect(await recall(louis, 'Pemberton')).toEqual([]));
  });
});

describe('people', () => {
  test('list by page, and correct', async () => {
    const scope = 'project/list';
    const old = await remember(louis, scope, 'Ask Dana', { key: 'on-call', at: '2d' });
    const wrong = await remember(louis, scope, 'Ask Wie', { key: 'on-call' });
    const list = async (query) => (await louis.get(`/v1/memories?scope=${scope}&${query}`)).body;
    const page = await list('limit=1');
    const rest = await list(`limit=1&cursor=${page.next}`);
    expect([idsOf([...page.items, ...rest.items]).sort(), rest.next]).toEqual([
      [old, wrong].sort(),
      undefined,
    ]);
    expect((await list('stale=true')).items).toMatchObject([{ id: old, contradictedBy: wrong }]);

    succeeded(await louis.put(`/v1/memories/${wrong}`, { content: 'Ask Wei' }));
    expect(await recall(louis, 'Wie', scope)).toEqual([]);
    expect(await recall(louis, 'Wei', scope)).toMatchObject([{ id: wrong, key: 'on-call' }]);
  });

  test('a forgotten memory is in no reply, file or export, also after a rebuild and a restart', async () => {
    const scope = 'shop/people';
    const kept = await remember(louis, scope, 'The courier contact is Ann', { at: '9d' });
    const id = await remember(louis, scope, 'The courier contact is Xanthippe', { key: 'xanthic' });
    succeeded(await louis.put(`/v1/memories/${id}`, { content: 'The courier contact is Xanthippa' }));
    const clerk = await system.spawn('clerk', { task: 'Call the courier' });
    expect((await clerk.get('/v1/status')).body.memories).toMatchObject([{ id }]);
    const action = (await clerk.do('crm:refund', { order: '1' })).body.id;
    const file = join(system.home, 'log.jsonl');
    const everything = async () => {
      const replies = await Promise.all([
        louis.post('/v1/recall', { query: 'courier Xanthippe' }),
        clerk.get('/v1/status'),
        ...['memories?limit=1000', `memories/${id}`, `why/${id}`, `why/${action}`].map((to) =>
          louis.get(`/v1/${to}`),
        ),
      ]);
      expect((await system.cli(['audit', 'export', file])).code).toBe(0);
      return JSON.stringify(replies) + readFileSync(file, 'utf8') + system.logs();
    };
    expect(await everything()).toMatch(/Xanthippe/);

    succeeded(await louis.delete(`/v1/memories/${id}`));
    expect(await everything()).not.toMatch(/xanth/i);
    const ranked = await recall(louis, 'courier contact deploy stone', undefined, { limit: 100 });
    expect(ranked[0]).toMatchObject({ id: kept, stale: false });
    succeeded(await louis.post('/v1/rebuild'));
    await system.restart();
    expect(await everything()).not.toMatch(/xanth/i);
    expect(await recall(louis, 'courier contact deploy stone', undefined, { limit: 100 })).toEqual(ranked);

    const files = readdirSync(system.data, { recursive: true, withFileTypes: true }).filter((one) =>
      one.isFile(),
    );
    const holding = files.filter((one) => readFileSync(join(one.parentPath, one.name)).includes('anthipp'));
    expect(holding).toEqual([]);
    writeFiles(system.home, { 'key.pem': (await system.cli(['audit', 'key'])).stdout });
    expect(await system.cli(['verify', file, '--key', 'key.pem'])).toMatchObject({ code: 0 });
  });
});
