import { beforeAll, expect, test } from '@jest/globals';
import { eventually, startSystem, startUpstream, succeeded } from '../support/system.ts';
import { crmCharter, env } from './crm.ts';

let system, upstream, owner;
const charter = (url) => `${crmCharter(url)}
  capped:
    permissions:
      - { allow: 'crm:refund:orders/*', mode: auto, limit: { sum: args.amount, max: 100, per: 24h } }
`;
const sent = (order) => upstream.calls.filter(({ url }) => url.startsWith(`/orders/${order}/`));
/** Spreads calls over both gateways, all at once. */
const race = (client, count, call) =>
  Promise.all(Array.from({ length: count }, (_, index) => call(client.via(system.urls[index % 2]), index)));
const count = (replies, state) => replies.filter(({ body }) => body.state === state).length;

beforeAll(async () => {
  upstream = await startUpstream();
  const replicas = { gateway: 2, policy: 2, 'decision-queue': 2 };
  system = await startSystem({ topology: 'cluster', charter: charter(upstream.url), env, replicas });
  owner = system.as(system.owner);
}, 120_000);

test('guarantee 5: racing calls never overspend a budget', async () => {
  const clerk = await system.spawn('clerk', { budget: 0.2 });
  const replies = await race(clerk, 60, (each) => each.do('crm:note', { order: 'budget' }));
  expect([count(replies, 'done'), sent('budget').length]).toEqual([20, 20]);
  expect((await clerk.get('/v1/status')).body.budget).toMatchObject({ limit: 0.2, spent: 0.2 });
});

test('racing calls of many sessions never pass a limit', async () => {
  const sessions = await race(owner, 12, (each) => each.spawn('capped'));
  const replies = await Promise.all(
    sessions.map((session) =>
      race(session, 3, (each) => each.do('crm:refund', { order: 'limit', amount: 10 })),
    ),
  );
  expect([count(replies.flat(), 'done'), count(replies.flat(), 'pending')]).toEqual([10, 26]);
  expect(sent('limit')).toHaveLength(10);
});

test('guarantee 4: an approval that is given many times, through both gateways, runs once', async () => {
  const orders = ['a', 'b', 'c', 'd', 'e', 'f'].map((letter) => `approved-${letter}`);
  await Promise.all(
    orders.map(async (order) => {
      const clerk = await system.spawn('clerk');
      const { id, approval } = (await clerk.do('crm:refund', { order })).body;
      await race(owner, 6, (each) => each.post(`/v1/queue/${approval}/approve`));
      expect(count(await race(clerk, 2, (each) => each.get(`/v1/actions/${id}?wait=20`)), 'done')).toBe(2);
    }),
  );
  expect(orders.map((order) => sent(order).length)).toEqual(orders.map(() => 1));
});

test('guarantee 3: an idempotency key that races through both gateways is sent once', async () => {
  const replies = await race(await system.spawn('clerk'), 10, (each) =>
    each.do('crm:note', { order: 'key' }, 'k'),
  );
  expect(new Set(replies.map(({ body }) => body.id)).size).toBe(1);
  expect(sent('key')).toHaveLength(1);
});

test.each([
  [
    'ended',
    (clerks) => Promise.all(clerks.map(({ id }) => owner.delete(`/v1/sessions/${id}`).then(succeeded))),
  ],
  ['paused', () => owner.post('/v1/pause', { agent: 'clerk' }).then(succeeded)],
  [
    'denied',
    () =>
      system
        .apply(charter(upstream.url).replace(/allow: ('crm:note.*'), mode: auto/, 'deny: $1'))
        .then(succeeded),
  ],
])('guarantee 6: no call that begins once a session is %s gets through', async (name, revoke) => {
  const clerks = await race(owner, 4, (each) => each.spawn('clerk'));
  let acknowledged = false;
  const load = clerks.map((clerk) =>
    race(clerk, 2, async (each) => {
      while (!acknowledged) await each.do('crm:note', { order: `before-${name}` });
    }),
  );
  await eventually(() => sent(`before-${name}`).length >= 16);
  await revoke(clerks);
  acknowledged = true;
  const late = await Promise.all(
    clerks.map((clerk) => race(clerk, 4, (each) => each.do('crm:note', { order: `after-${name}` }))),
  );
  await Promise.all(load);
  expect(late.flat().filter(({ status }) => status !== 401 && status !== 403)).toEqual([]);
  expect(sent(`after-${name}`)).toEqual([]);
  await owner.post('/v1/resume', { agent: 'clerk' });
});
