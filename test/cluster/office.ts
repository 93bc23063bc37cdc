import { startScriptedModel } from '../../libs/models/testing/scripted-model.ts';
import { eventually, startSystem, startUpstream, succeeded } from '../support/system.ts';
import { HOOK_SECRET, hooksOf } from '../support/webhooks.ts';
import { objecting, playing } from '../system/court.ts';

function folder(models, shop) {
  const model = (name) =>
    `{ provider: openai-compatible, url: "${models}", model: ${name}, price: { input: 30, output: 60 } }`;
  return {
    'charter.yaml': `org: acme
members:
  louis: { tier: executive }
  alice: { tier: manager, workspaces: [support] }
  carol: { tier: auditor }
models: { default: ${model('planner')}, critic: ${model('critic')}, adjudicator: ${model('adjudicator')} }
workspaces:
  support:
    integrations:
      crm:
        kind: http
        url: ${shop}
        actions:
          order: { request: "GET /orders/{order}", permission: "read:orders/{order}" }
          reply: { request: "POST /tickets/{ticket}", permission: "reply:tickets/{ticket}", price: 0.02 }
          refund: { request: "POST /orders/{order}/refunds", permission: "refund:orders/{order}", price: 0.3 }
          close: { request: "POST /accounts/{account}/close", permission: "close:accounts/{account}" }
      billing:
        kind: http
        url: ${shop}
        secret: billing-token
        actions: { invoice: { request: "GET /invoices/{id}", permission: "read:invoices/{id}" } }
    agents:
      clerk:
        domain: sales
        permissions:
          - { allow: "crm:read:orders/*", mode: auto, delegatable: true }
          - { allow: "crm:reply:tickets/*", mode: auto, attention: inform }
          - { allow: "crm:refund:orders/*", mode: auto, when: "args.amount < 500", unless: "it looks like a bribe" }
          - { allow: "crm:refund:orders/*", mode: approve }
          - { allow: "crm:close:accounts/*", mode: approve, approvers: [alice, louis], quorum: 2 }
          - { deny: "crm:refund:orders/frozen" }
      researcher:
        permissions: [{ allow: "crm:read:orders/*", mode: auto, delegatable: true }]
    sources:
      desk: { kind: cloudevents, secret: desk-webhook }
    metrics:
      complaints: { on: desk.complaint }
    assumptions:
      few-complaints:
        statement: Customers accept answers that an agent wrote
        tests: [{ on: desk.complaint, holds: "metrics.complaints < 2" }]
    triggers:
      ticket: { on: desk.ticket, task: "Answer the ticket: {title}", agent: clerk }
  quiet: {}
`,
    'VALUES.md': '1. **Integrity.** We buy no favours.\n2. **Serve.** Put things right quickly.\n',
    'HEURISTICS.md': `- **No favours.** When a gift goes to a buyer, always look twice, because it may be a bribe.
  - match: \`has(args.gift)\`
  - effect: challenge
`,
    'domains/sales/VALUES.md': '1. **Speed.** Close this week.\n',
    'agents/clerk/SOUL.md': '## Axioms\n\n- Read the order before you promise anything.\n',
  };
}

/** A support desk whose critic objects to every small refund, and a second workspace in which nothing happens. */
export async function openOffice() {
  const [model, shop] = await Promise.all([startScriptedModel(), startUpstream()]);
  model.script = playing(objecting);
  const system = await startSystem({
    charter: folder(model.url, shop.url),
    env: { CHARTER_SECRET_DESK_WEBHOOK: HOOK_SECRET, CHARTER_TRACE_URL: 'https://traces.example/t/{trace}' },
  });
  const [louis, alice] = [system.as(system.owner), await system.member('alice')];
  const stop = () => Promise.all([system.stop(), model.stop(), shop.stop()]);
  return { system, shop, louis, alice, hooks: hooksOf(system.url, 'support'), stop };
}

/** Gives every page something to show. */
export async function workADay({ system, louis, alice, hooks }) {
  const post = async (path, body, client = louis) => succeeded(await client.post(`/v1/${path}`, body));
  const clerk = await system.spawn('clerk', { task: 'Settle this morning’s refund requests', budget: 5 });
  const reading = { permissions: ['crm:read:orders/*'] };
  const child = await clerk.spawn('researcher', { ...reading, task: 'Find duplicate orders', budget: 1 });
  await child.spawn('researcher', { ...reading, task: 'Compare the addresses' });
  for (const order of ['4411', '4412', '4413', '4417', '4420', '4423'])
    await child.do('crm:order', { order });
  for (const ticket of ['871', '874', '880'])
    await clerk.do('crm:reply', { ticket, text: 'It is on its way.' });
  await clerk.do('crm:refund', { order: 'frozen', amount: 20 });

  const refund = async (order, amount, note) => (await clerk.do('crm:refund', { order, amount, note })).body;
  const [sound, fraud] = [await refund('4411', 640, 'Damaged'), await refund('4412', 2900, 'Never arrived')];
  for (const [{ id, approval }, ok] of [
    [sound, true],
    [fraud, false],
  ]) {
    await post(`queue/${approval}/approve`, {}, alice);
    await louis.get(`/v1/actions/${id}?wait=30`);
    await post('outcomes', { about: id, ok });
  }
  const disputed = await refund('4417', 120, 'For your help with the tender');
  await refund('4420', 780, 'Charged twice');
  await post('questions', { text: 'Do refunds cover the cost of shipping?' }, clerk);
  const heuristic = { text: 'When a refund is over 2,000, always ask, because the last was fraud.' };
  const proposal = await post(
    'proposals',
    { ...heuristic, match: 'action == "crm:refund" && args.amount > 2000', about: fraud.id },
    alice,
  );

  for (const [content, at] of [
    ['Refunds take five days', '3w'],
    ['Refunds take two days', '1d'],
  ])
    await post('memories', { content, at, key: 'refund-time', scope: 'project/support' });
  await post('memories', {
    content: 'Check the order before a refund',
    type: 'procedure',
    scope: 'project/support',
  });
  await post('records', { kind: 'bet', statement: 'Quick refunds bring customers back' });
  await post('records', {
    kind: 'decision',
    statement: 'Let the clerk answer tickets',
    expect: 'Replies go out within the hour',
    review: '14d',
  });
  succeeded(await hooks.event('desk', 'ticket', { title: 'My parcel is late' }));
  for (const customer of ['one', 'two']) succeeded(await hooks.event('desk', 'complaint', { customer }));
  await eventually(async () =>
    (await louis.get('/v1/queue')).body.items.some(({ kind }) => kind === 'assumption-changed'),
  );
  return { clerk, sound, disputed, proposal };
}
