import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { LIMITS } from '@charter/contracts';
import { startSystem, startUpstream, succeeded } from '../support/system.ts';

let shop, system, owner;
const read = async (path) => succeeded(await owner.get(`/v1/${path}`));

beforeAll(async () => {
  shop = await startUpstream(({ url }) => ({ status: url.includes('lost') ? 404 : 200 }));
  system = await startSystem({
    charter: `org: acme
members: { louis: { tier: executive } }
integrations:
  crm:
    kind: http
    url: ${shop.url}
    actions:
      order: { request: "GET /orders/{order}", permission: "read:orders/{order}", price: 0.25 }
      refund: { request: "POST /refunds/{order}", permission: "refund:orders/{order}" }
workspaces:
  shop:
    agents:
      clerk: { permissions: [{ allow: "crm:read:*", mode: auto, delegatable: true }, { allow: "crm:refund:*" }] }
      idler: {}
  other: {}
`,
  });
  owner = system.as(system.owner);
});
afterAll(() => shop.stop());

test('the gateway serves the console, and nothing that lies beside it', async () => {
  const { body, headers } = await system.as().get('/');
  expect(headers['content-security-policy']).toContain("default-src 'none'; script-src 'self'");
  const script = await system.as().get(/src="(.+?)"/.exec(body)![1]);
  expect(script.headers).toMatchObject({
    'content-encoding': 'gzip',
    'cache-control': expect.stringContaining('immutable'),
  });
  for (const path of ['/assets/none.js', '/assets/', '/assets/..%2f..%2fmain.js', '/main.js'])
    expect([400, 403, 404]).toContain((await system.as().get(path)).status);
});

test('statistics count each action once, by agent and workspace, and survive a rebuild', async () => {
  const [clerk, idler] = [await system.spawn('clerk'), await system.spawn('idler')];
  for (const order of ['1', '2', 'lost']) await clerk.do('crm:order', { order });
  await idler.do('crm:order', { order: '1' });
  for (const how of ['approve', 'reject']) {
    const { id, approval } = (await clerk.do('crm:refund', { order: how })).body;
    succeeded(await owner.post(`/v1/queue/${approval}/${how}`));
    await owner.get(`/v1/actions/${id}?wait=30`);
  }
  const before = await read('statistics?days=3');
  expect(before.items).toHaveLength(3);
  expect(before.total).toEqual({
    ...{ alone: 3, asked: 2, denied: 1, failed: 1, approved: 1, rejected: 1, spent: 0.5 },
    secondsToApproval: expect.any(Number),
  });
  expect((await read('statistics?agent=idler')).total).toMatchObject({
    alone: 0,
    denied: 1,
    secondsToApproval: null,
  });
  expect((await system.as(system.owner, 'other').get('/v1/statistics')).body.total.alone).toBe(0);
  succeeded(await owner.post('/v1/rebuild'));
  expect((await read('statistics?days=3')).total).toEqual(before.total);
  expect((await system.cli(['statistics'])).stdout).toMatch(/all\s+3\s+2\s+1/);
});

test('sessions are listed a level at a time', async () => {
  const root = await system.spawn('clerk');
  const child = await root.spawn('clerk', { permissions: ['crm:read:*'] });
  const roots = (await read('sessions?roots=true')).items;
  expect(roots[0]).toMatchObject({ id: root.id, children: 1 });
  expect(roots.filter(({ parent }) => parent)).toEqual([]);
  expect((await read(`sessions?parent=${root.id}`)).items).toMatchObject([{ id: child.id }]);
});

test('a search ignores case, takes its words as text, and goes on from where its page stopped', async () => {
  const idler = await system.spawn('idler');
  const wanted = (await idler.do('crm:order', { order: 'Needle' })).body.id;
  const ids = async (query) => (await read(`actions?${query}`)).items.map(({ id }) => id);
  expect([
    await ids('search=IDLER+needle'),
    await ids('search=n%25dle'),
    await ids(`search=${wanted}`),
  ]).toEqual([[wanted], [], [wanted]]);

  for (let sent = 0; sent < LIMITS.actionsSearched; sent += 100)
    await Promise.all(Array.from({ length: 100 }, () => idler.do('crm:order', { order: 'hay' })));
  const first = await read('actions?search=needle');
  expect(first.items).toEqual([]);
  expect(await ids(`search=needle&cursor=${first.next}`)).toEqual([wanted]);
});
