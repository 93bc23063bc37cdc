import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startScriptedModel } from '../../libs/models/testing/scripted-model.ts';
import { eventually, startSystem, startUpstream, succeeded } from '../support/system.ts';

let system, upstream, model, louis;

const charter = ({ models = '', more = '' } = {}) => `
org: acme
members:
  louis: { tier: executive }
${models}
integrations:
  slack: { kind: slack, secret: token, url: "${upstream.url}" }
  sms: { kind: sms, secret: token, url: "${upstream.url}", account: AC1, from: "+14155550199" }
  ${more}
  crm:
    kind: http
    url: ${upstream.url}
    actions:
      refund: { description: Refund an order, request: "POST /refunds/{order}", permission: "refund:orders/{order}" }
      label: { description: Print a shipping label, request: POST /labels }
      broken: { description: Count the stock, request: POST /broken }
      purge: { description: Purge every customer, request: POST /purge }
workspaces:
  engineering:
    agents: &agents
      worker:
        permissions:
          - { allow: "slack:send:#engineering", mode: auto }
          - { allow: "sms:send:*", mode: auto }
          - { allow: "crm:call:*", mode: auto }
          - { deny: "crm:call:purge" }
          ${more && '- { allow: "email:*:*", mode: auto }\n          - { allow: "discord:*:*", mode: auto }'}
  support:
    agents: *agents
`;

beforeAll(async () => {
  model = await startScriptedModel();
  upstream = await startUpstream(({ url }) => (url === '/broken' ? { status: 422 } : undefined));
  const env = {
    CHARTER_SECRET_TOKEN: 'token-0123456789',
    CHARTER_SECRET_HOOK: `${upstream.url}/api/webhooks/1/abcdefgh`,
  };
  system = await startSystem({ charter: charter(), env });
  louis = system.as(system.owner);
});
afterAll(() => Promise.all([system?.stop(), upstream?.stop(), model?.stop()]));

const find = async (who, intent, limit?) => succeeded(await who.post('/v1/find', { intent, limit })).items;
const best = async (who, intent) => (await find(who, intent))[0]?.action;

test('"notify the team about build failure" shows what is available, what is missing and what costs', async () => {
  const worker = await system.spawn('worker');
  const intent = 'notify the team about build failure';
  const missing = 'integration not connected';
  const items = await find(worker, intent, 4);
  expect(items[0]).toMatchObject({ action: 'slack:send-message', type: 'integration', available: true });
  expect(items.slice(1).sort((one, other) => one.action.localeCompare(other.action))).toMatchObject([
    { action: 'discord:webhook', type: 'integration', available: false, missing },
    { action: 'email:send', type: 'integration', available: false, missing },
    { action: 'sms:send', type: 'paid', available: true, price: 0.02 },
  ]);
  const { stdout } = await system.cli(['find', intent], { token: worker.token });
  expect(stdout).toMatch(/^ACTION +TYPE +AVAILABLE +PRICE +MISSING\nslack:send-message +integration +yes/);
  expect(stdout).toMatch(/sms:send +paid +yes +\$0\.02/);
});

test('a missing permission comes with the command that requests it, and a denied one does not', async () => {
  const worker = await system.spawn('worker');
  const [{ available, missing }] = await find(worker, 'refund an order');
  expect([available, missing]).toEqual([
    false,
    "permission: charter request 'crm:refund:orders/*' --reason WHY",
  ]);
  const asked = await worker.post('/v1/requests', { permission: missing.split("'")[1], reason: 'Refunds' });
  succeeded(await louis.post(`/v1/queue/${asked.body.approval}/approve`));
  expect((await find(worker, 'refund an order'))[0]).toMatchObject({ action: 'crm:refund', available: true });
  expect((await find(worker, 'purge customers'))[0].missing).toMatch(/the charter denies/);
});

test('a success after a find teaches that workspace, until its session is erased; a failure does not', async () => {
  const [worker, other] = [await system.spawn('worker'), await system.spawn('worker')];
  expect(await find(worker, 'Inventur!')).toEqual([]);
  expect((await worker.do('crm:broken')).body.state).toBe('failed');
  expect(await find(worker, '送り状を作る')).toEqual([]);
  succeeded(await worker.do('crm:label'));

  await eventually(async () => expect(await best(other.via(system.urls.at(-1)), '送り状')).toBe('crm:label'));
  expect(await find(other, 'Inventur')).toEqual([]);
  expect(await find(await system.spawn('worker', { workspace: 'support' }), '送り状')).toEqual([]);
  succeeded(await louis.post('/v1/rebuild'));
  expect(await best(louis, '送り状')).toBe('crm:label');

  succeeded(await louis.delete(`/v1/sessions/${worker.id}`));
  succeeded(await louis.post('/v1/erasures', { id: worker.id }));
  expect(await find(louis, '送り状')).toEqual([]);
});

test('email, Discord and SMS work once they are connected', async () => {
  const more = `email: { kind: email, secret: token, url: "${upstream.url}", from: bot@example.com }
  discord: { kind: discord, secret: hook, url: "${upstream.url}" }`;
  succeeded(await system.apply(charter({ more })));
  const worker = await system.spawn('worker', { budget: 1 });
  for (const [intent, action, args] of [
    ['send an email', 'email:send', { to: 'ann@example.com', subject: 'Build', text: 'It failed' }],
    ['post on Discord', 'discord:webhook', { text: 'It failed' }],
    ['text a phone by SMS', 'sms:send', { to: '+14155550100', text: 'It failed' }],
  ]) {
    expect((await find(worker, intent))[0]).toMatchObject({ action, available: true });
    expect((await worker.do(action, args)).body.state).toBe('done');
    expect(JSON.stringify(upstream.calls.at(-1).body)).toMatch(/It( |%20)failed/);
  }
  expect((await worker.get('/v1/status')).body.budget.spent).toBe(0.02);
});

test('with an embeddings model it finds by meaning, and goes on by words when that is down', async () => {
  expect(await find(louis, 'Erstattung')).toEqual([]);
  model.embed = (text) => (/Refund an order|Erstattung/.test(text) ? [1, 0] : [0, 1]);
  const models = `models: { embeddings: { provider: openai-compatible, url: "${model.url}", model: small } }`;
  succeeded(await system.apply(charter({ models })));
  await eventually(async () => expect(await best(louis, 'Erstattung')).toBe('crm:refund'));
  await model.stop();
  expect(await best(louis, 'shipping label')).toBe('crm:label');
});
