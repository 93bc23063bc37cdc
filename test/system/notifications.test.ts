import { createHmac } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { startSlack } from '../../libs/connectors/testing/index.ts';
import { eventually, startSystem, startUpstream, succeeded } from '../support/system.ts';

const SIGNING = 'slack-signing-secret';
const HOOK_KEY = `whsec_${Buffer.from('a key for the webhook').toString('base64')}`;
let slack, hook, crm, system, owner, clerk, approvals, finance;

beforeAll(async () => {
  [slack, hook, crm] = [
    await startSlack(),
    await startUpstream(() => ({ body: {} })),
    await startUpstream(() => ({ body: {} })),
  ];
  [approvals, finance] = [slack.addChannel('approvals'), slack.addChannel('finance')];
  system = await startSystem({
    replicas: { gateway: 2 },
    env: { CHARTER_SECRET_BOT: slack.token, CHARTER_SECRET_SIGNING: SIGNING, CHARTER_SECRET_HOOK: HOOK_KEY },
    charter: `org: acme
members:
  louis: { tier: executive, slack: ULOUIS }
  alice: { tier: manager, slack: UALICE }
  bob: { tier: maker, slack: UBOB }
integrations:
  crm:
    kind: http
    url: ${crm.url}
    actions:
      note: { request: "POST /notes/{id}", permission: "note:{id}" }
      wire: { request: "POST /wires/{id}", permission: "wire:{id}" }
      tag: { request: "POST /tags/{id}", permission: "tag:{id}" }
workspaces:
  shop:
    notify:
      slack: { channel: "#approvals", secret: bot, signing_secret: signing, url: "${slack.url}" }
      webhook: { url: "${hook.url}/charter", secret: hook }
      digest: { cron: "* * * * * *" }
    agents:
      clerk:
        permissions:
          - { allow: "crm:note:*" }
          - { allow: "crm:wire:*", quorum: 2, channel: "#finance" }
          - { allow: "crm:tag:*", mode: auto, attention: inform }
`,
  });
  owner = system.as(system.owner);
  clerk = await system.spawn('clerk', { task: '<!channel> *urgent*' });
});
afterAll(() => Promise.all([slack.close(), hook.stop(), crm.stop()]));

const ask = async (action, args) => (await clerk.do(action, args)).body;
const sent = (id) => crm.calls.filter(({ url }) => url.endsWith(`/${id}`));
const text = (message) => JSON.stringify(message.blocks);
const buttons = ({ blocks }) =>
  blocks.find(({ type }) => type === 'actions')?.elements.map(({ action_id }) => action_id) ?? [];
const messageFor = (id, channel = approvals) =>
  eventually(() => {
    const found = channel.messages.filter((message) => text(message).includes(id));
    expect(found).toHaveLength(1);
    return found[0];
  });

async function click(user, action_id, value, { secret = SIGNING, at = Date.now(), url = system.url } = {}) {
  const payload = {
    type: 'block_actions',
    user: { id: user },
    channel: { id: approvals.id },
    actions: [{ action_id, value }],
  };
  const body = new URLSearchParams({ payload: JSON.stringify(payload) });
  const timestamp = String(Math.floor(at / 1000));
  const signature = `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')}`;
  const headers = { 'x-slack-request-timestamp': timestamp, 'x-slack-signature': signature };
  const reply = await fetch(`${url}/hooks/shop/slack/interactions`, { method: 'POST', headers, body });
  return { status: reply.status, state: (await reply.json()).state };
}

test('a signed click by an approver runs the action once, and any other click changes nothing', async () => {
  const { id, approval } = await ask('crm:note', { id: 'one' });
  const message = await messageFor(approval);
  expect(buttons(message)).toEqual(['approve', 'reject']);

  expect((await click('UALICE', 'approve', approval, { secret: 'another secret' })).status).toBe(401);
  expect((await click('UALICE', 'approve', approval, { at: Date.now() - 360_000 })).status).toBe(401);
  for (const user of ['USTRANGER', 'UBOB'])
    expect((await click(user, 'approve', approval)).state).toBe('refused');
  await eventually(() =>
    expect(slack.whispers).toContainEqual(
      expect.objectContaining({ user: 'USTRANGER', text: expect.stringContaining('No member') }),
    ),
  );
  expect(sent('one')).toEqual([]);

  const clicks = await Promise.all(
    [0, 0, -1].map((at) => click('UALICE', 'approve', approval, { url: system.urls.at(at) })),
  );
  expect(clicks.map(({ state }) => state).sort()).toEqual(['approved', 'refused', 'refused']);
  expect((await clerk.get(`/v1/actions/${id}?wait=20`)).body.state).toBe('done');
  expect(sent('one')).toHaveLength(1);
  await eventually(() => expect(text(message)).toContain('Approved by alice'));
  expect(buttons(message)).toEqual([]);
});

test('markup stays text, hidden characters show, and settling elsewhere updates the message', async () => {
  const { approval } = await ask('crm:note', { id: '<@UALICE>', text: 'pay\u202Egnp.exe\u200B <!here>' });
  const message = await messageFor(approval);
  expect(message.text).toContain('&lt;@UALICE&gt;');
  expect(text(message)).not.toContain('mrkdwn');
  expect(message.blocks[0].elements.at(-1).elements[0].text).toContain('pay\\u202egnp.exe\\u200b <!here>');
  await eventually(() => expect(hook.calls.map(({ body }) => body.data.id)).toContain(approval));
  succeeded(await owner.post(`/v1/queue/${approval}/reject`, {}));
  await eventually(() => expect(text(message)).toContain('Rejected by louis'));
  expect(text(message)).not.toContain('gnp.exe');

  const told = await eventually(() => {
    const events = hook.calls.map(({ body, headers }) =>
      new Webhook(HOOK_KEY).verify(JSON.stringify(body), headers),
    );
    const about = events.filter(({ data }) => data.id === approval);
    expect(about.map(({ type }) => type)).toEqual(['queue.raised', 'queue.settled']);
    return about;
  });
  expect(told).toMatchObject([
    { workspace: 'shop', data: { action: 'crm:note' } },
    { data: { ending: 'Rejected by louis' } },
  ]);
});

test('a call that is too long to show cannot be approved from the message', async () => {
  const { approval } = await ask('crm:note', { id: 'long', text: 'x'.repeat(9_000) });
  expect(buttons(await messageFor(approval))).toEqual(['reject']);
});

test("a rule's quorum needs that many different people, in the rule's channel", async () => {
  const { id, approval } = await ask('crm:wire', { id: 'two' });
  await messageFor(approval, finance);
  expect((await click('UALICE', 'approve', approval)).state).toBe('counted');
  expect((await click('UALICE', 'approve', approval)).state).toBe('refused');
  expect(succeeded(await owner.get(`/v1/queue/${approval}`))).toMatchObject({
    quorum: 2,
    approvedBy: ['member:alice'],
  });
  expect(sent('two')).toEqual([]);

  expect(succeeded(await owner.post(`/v1/queue/${approval}/approve`, {})).state).toBe('approved');
  expect((await clerk.get(`/v1/actions/${id}?wait=20`)).body.state).toBe('done');
  const { edges } = succeeded(await owner.get(`/v1/why/${id}`));
  expect(
    edges
      .filter(({ type }) => type === 'approved-by')
      .map(({ to }) => to)
      .sort(),
  ).toEqual(['member:alice', 'member:louis']);
});

test('an item that part of its quorum approved, and another rejected, is told as rejected', async () => {
  const { approval } = await ask('crm:wire', { id: 'split' });
  const message = await messageFor(approval, finance);
  expect((await click('UALICE', 'approve', approval)).state).toBe('counted');
  expect((await click('ULOUIS', 'reject', approval)).state).toBe('rejected');
  await eventually(() => expect(text(message)).toContain('Rejected by louis'));
});

test("a quorum's grant rests on what its first approver assumed", async () => {
  const record = async (body) => succeeded(await owner.post('/v1/records', body)).id;
  const assumption = await record({ kind: 'assumption', statement: 'The payee is known' });
  const { approval } = succeeded(
    await clerk.post('/v1/requests', { permission: 'crm:wire:assumed', reason: 'Often' }),
  );
  succeeded(await owner.post(`/v1/queue/${approval}/approve`, { assumes: [assumption] }));
  expect((await click('UALICE', 'approve', approval)).state).toBe('approved');
  expect((await ask('crm:wire', { id: 'assumed' })).state).toBe('done');
  await record({ kind: 'evidence', statement: 'Nobody knows them', contradicts: [assumption] });
  expect((await ask('crm:wire', { id: 'assumed' })).state).toBe('pending');
});

test("a removed member's approval stops counting, and no later charter lets their clicks back in", async () => {
  const { approval } = await ask('crm:wire', { id: 'removed' });
  expect((await click('UALICE', 'approve', approval)).state).toBe('counted');
  succeeded(await owner.delete('/v1/members/alice'));
  const { files } = succeeded(await owner.get('/v1/charter'));
  succeeded(await system.apply(`${files['charter.yaml']}# edited\n`));
  expect(succeeded(await owner.post(`/v1/queue/${approval}/approve`, {})).state).toBe('counted');
  expect((await click('UALICE', 'approve', approval)).state).toBe('refused');
  await system.member('alice');
  expect((await click('UALICE', 'approve', approval)).state).toBe('approved');
});

test('a request for the permission is no way round its quorum', async () => {
  const { approval } = succeeded(
    await clerk.post('/v1/requests', { permission: 'crm:wire:three', reason: 'Quicker' }),
  );
  expect(succeeded(await owner.post(`/v1/queue/${approval}/approve`, {})).state).toBe('counted');
  expect((await ask('crm:wire', { id: 'three' })).state).toBe('pending');
});

test('work that only informs arrives in one digest', async () => {
  succeeded(await clerk.do('crm:tag', { id: 'vip' }));
  const digest = await messageFor('crm:tag:vip');
  expect(digest.text).toMatch(/^Done without you/);
  await eventually(() => expect(hook.calls.filter(({ body }) => body.type === 'digest')).toHaveLength(1));
});
