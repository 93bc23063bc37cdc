import { afterEach, beforeAll, expect, test } from '@jest/globals';
import { eventually, startSystem, startUpstream } from '../support/system.ts';
import { crmCharter, env } from './crm.ts';

let system, upstream, clerk;
const note = (order) => clerk.do('crm:note', { order });
const sent = (order) => upstream.calls.filter(({ url }) => url === `/orders/${order}/notes`).length;
const probe = async (url, path) => {
  const { status, body } = await system.as().via(url).get(path);
  return { status, ...body };
};

beforeAll(async () => {
  upstream = await startUpstream();
  system = await startSystem({
    topology: 'cluster',
    charter: crmCharter(upstream.url),
    env,
    replicas: { policy: 2 },
  });
  clerk = await system.spawn('clerk');
});
afterEach(() => void (upstream.respond = () => {}));

test.each([
  [
    'policy',
    'not running',
    () => system.stopService('policy', { kill: true }),
    () => system.startService('policy'),
  ],
  ['NATS', 'NATS is down|cut off', () => system.stopNats(), () => system.startNats()],
])(
  'guarantee 2: with %s down calls fail closed without waiting, and service resumes by itself',
  async (name, why, stop, start) => {
    expect((await note(`before-${name}`)).status).toBe(200);
    await stop();
    expect(await note(`during-${name}`)).toMatchObject({
      status: 503,
      body: { detail: expect.stringMatching(why) },
    });
    await start();
    await eventually(async () => (await note(`after-${name}`)).status === 200);
    expect(sent(`during-${name}`)).toBe(0);
  },
);

test('actions are still decided while the decision queue is down', async () => {
  await system.stopService('decision-queue');
  expect((await note('no-queue')).status).toBe(200);
  await system.startService('decision-queue');
});

test('without NATS every process is alive but not ready, and says why', async () => {
  await system.stopNats();
  for (const { url } of Object.values(system.services).flat()) {
    await eventually(async () =>
      expect(await probe(url, '/readyz')).toMatchObject({ failing: expect.arrayContaining(['bus']) }),
    );
    expect(await probe(url, '/healthz')).toEqual({ status: 'ok' });
  }
  await system.startNats();
});

test('a service that starts before NATS waits for it', async () => {
  await system.stopService('decision-queue');
  await system.stopNats();
  const starting = system.startService('decision-queue');
  await eventually(() => system.logs().includes('Waiting for NATS'));
  expect(await probe(system.services['decision-queue'][0].url, '/readyz')).toMatchObject({
    failing: ['starting'],
  });
  await Promise.all([system.startNats(), starting]);
  expect((await system.as(system.owner).get('/v1/queue')).status).toBe(200);
});

test('replacing the replicas of policy one by one fails no call', async () => {
  const statuses = new Set();
  let rolling = true;
  const load = Array.from({ length: 4 }, async () => {
    while (rolling) statuses.add((await note('rolling')).status);
  });
  for (const replica of [0, 1]) {
    expect(await system.stopService('policy', { replica })).toEqual([0]);
    await system.startService('policy');
  }
  rolling = false;
  await Promise.all(load);
  expect([...statuses]).toEqual([200]);
});
