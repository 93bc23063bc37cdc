import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { jetstream } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { eventually, startSystem, succeeded } from '../support/system.ts';

const charter = (feed) => `
org: acme
members: { louis: { tier: executive } }
feed: [${feed}]
integrations: { compute: { kind: compute } }
workspaces:
  shared: &workspace { agents: { clerk: { permissions: [{ allow: 'compute:run:*', mode: auto }] } } }
  private: *workspace
`;
const CONTENT = 'an argument that stays inside';
let system, outside;

async function act(workspace) {
  const clerk = await system.spawn('clerk', { workspace, task: CONTENT });
  return succeeded(await clerk.do('compute:count-text', { text: CONTENT })).id;
}

async function published() {
  const consumer = await jetstream(outside).consumers.get('CHARTER_EVENTS');
  const { num_pending } = await consumer.info();
  const messages = await Array.fromAsync(await consumer.fetch({ max_messages: num_pending }));
  return messages.map((message) => ({ on: message.subject, ...message.json() }));
}

const reaches = (id) =>
  eventually(async () =>
    (await published()).some(({ on, data }) => on.endsWith('finished') && data.facts.id === id),
  );

beforeAll(async () => {
  system = await startSystem({
    topology: 'cluster',
    charter: charter('shared'),
    replicas: { 'decision-queue': 2 },
  });
  const { host, username, password } = new URL(system.nats.urlFor('outside'));
  outside = await connect({
    servers: host,
    user: username,
    pass: password,
    reconnectTimeWait: 100,
    maxReconnectAttempts: -1,
  });
}, 120_000);
afterAll(() => outside.close());

test("a workspace's facts are published once and in order, without content or another's facts", async () => {
  await act('private');
  await reaches(await act('shared'));
  const events = await published();
  const recorded = (await system.records()).map(({ data }) => JSON.parse(data));
  const own = recorded.filter(({ workspace }) => workspace === 'shared');
  expect(events.map(({ id, data }) => [id, data.facts])).toEqual(own.map(({ id, facts }) => [id, facts]));
  expect(events.at(-1)).toMatchObject({
    on: 'charter.events.shared.action.finished',
    specversion: '1.0',
    source: '/charter/shared',
    type: 'charter.action.finished.v1',
  });
  expect(JSON.stringify(events)).not.toContain(CONTENT);
});

test('the feed carries on after a restart, and follows the charter', async () => {
  await system.stopService('decision-queue');
  const missed = await act('shared');
  await system.startService('decision-queue');
  await reaches(missed);

  succeeded(await system.apply(charter('private')));
  const afterLeaving = await act('shared');
  await reaches(await act('private'));
  expect(JSON.stringify(await published())).not.toContain(afterLeaving);
});

test('the feed carries on when NATS comes back without its files', async () => {
  await system.stopNats();
  rmSync(join(system.data, 'nats/jetstream'), { recursive: true });
  await system.startNats();
  await reaches(await eventually(() => act('private')));
});

test('a feed of a workspace that does not exist is refused', async () => {
  const { status, body } = await system.apply(charter('shard'));
  expect([status, JSON.stringify(body)]).toEqual([400, expect.stringContaining('shard')]);
});
