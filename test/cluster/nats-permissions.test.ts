import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { NatsBus } from '@charter/bus/nats';
import { message } from '@charter/contracts';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { Logger } from '@nestjs/common';
import { startNats } from '../../infra/local/nats.mjs';

Logger.overrideLogger(false);
const dir = mkdtempSync(join(tmpdir(), 'charter-nats-'));
const opened = [];
const keep = async (opening) => (opened.push(await opening), opened.at(-1));
let nats;

beforeAll(async () => void (nats = await startNats({ dir })));
afterAll(async () => {
  await Promise.all(opened.map((each) => each.close()));
  await nats.stop();
  rmSync(dir, { recursive: true });
});

function as(user) {
  const { host, password } = new URL(nats.urlFor(user));
  return keep(connect({ servers: host, user, pass: password }));
}

async function refusal(user, attempt) {
  const connection = await as(user);
  const statuses = connection.status();
  attempt(connection);
  for await (const status of statuses) if (status.type === 'error') return status.error.message;
}

const mayNotRead = async (user, subject) =>
  expect(await refusal(user, (each) => each.subscribe(subject, { callback() {} }))).toMatch(
    /Permissions Violation for Subscription/,
  );
const mayNotSend = async (user, subject) =>
  expect(await refusal(user, (each) => each.publish(subject))).toMatch(/Permissions Violation for Publish/);

const OTHERS = ['decision-queue', 'memory', 'dialectic', 'post-mortem', 'outside'];

test('nobody connects without a password', async () => {
  await expect(connect({ servers: `127.0.0.1:${nats.port}` })).rejects.toThrow(/authorization/i);
});

test.each(['gateway', ...OTHERS])('%s cannot answer as policy', async (user) => {
  await mayNotRead(user, 'charter.rpc.policy.authorise.any');
  await mayNotSend(user, 'charter.reply.gateway.policy.x');
  await mayNotSend(user, 'charter.presence.policy');
});

test.each(['policy', ...OTHERS])(
  "%s cannot read the gateway's replies or speak for a caller",
  async (user) => {
    await mayNotRead(user, 'charter.reply.gateway.policy.*');
    await mayNotRead(user, '>');
    for (const subject of ['policy.apply', 'policy.authorise', 'decision-queue.approve', 'gateway.do'])
      await mayNotSend(user, `charter.rpc.${subject}.any`);
  },
);

test("a replica of policy that holds another service's password gets no request", async () => {
  const head = message('policy', 'head');
  const misconfigured = await keep(NatsBus.connect(nats.urlFor('decision-queue'), 'policy'));
  misconfigured.handle(head, () => 'answered');
  await misconfigured.listen();
  const gateway = await keep(NatsBus.connect(nats.urlFor('gateway'), 'gateway'));
  await expect(gateway.call(head, {})).rejects.toMatchObject({ code: 'unavailable' });
});

test("decision-queue publishes events to JetStream, whose streams cannot hold the services' traffic", async () => {
  const { access } = await keep(NatsBus.connect(nats.urlFor('decision-queue'), 'decision-queue'));
  const options = { apiPrefix: access.jetStreamPrefix };
  const { streams } = await jetstreamManager(access.connection, options);
  await streams.add({ name: 'CHARTER_EVENTS', subjects: ['charter.events.>', 'charter.presence.>'] });
  await (await keep(NatsBus.connect(nats.urlFor('memory'), 'memory'))).listen();
  expect(await jetstream(access.connection, options).publish('charter.events.a', 'fact')).toMatchObject({
    seq: 1,
  });

  const consumer = await jetstream(await as('outside')).consumers.get('CHARTER_EVENTS');
  expect((await consumer.info()).num_pending).toBe(1);
  await mayNotSend('outside', 'charter.events.a');
  await mayNotSend('gateway', 'charter.events.a');
});

test('a signal from outside reaches the gateway, which can acknowledge it', async () => {
  const { access } = await keep(NatsBus.connect(nats.urlFor('gateway'), 'gateway'));
  access.connection.subscribe('charter.signals.>', { callback: (_, signal) => signal.respond(signal.data) });
  await access.connection.flush();
  expect((await (await as('outside')).request('charter.signals.a', 'hello')).string()).toBe('hello');
});
