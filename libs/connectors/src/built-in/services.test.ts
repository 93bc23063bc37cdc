import { describe, expect, test } from '@jest/globals';
import { attempt, closedAfterTest, connect, run } from '../../testing/harness.ts';
import { startLoopback, startSlack, startStripe } from '../../testing/index.ts';
import { KNOWN_INTEGRATIONS } from '../index.ts';

async function connected(kind, starting, config = {}, secret = undefined) {
  const server = closedAfterTest(await starting);
  return [
    server,
    connect(kind, { kind, url: server.url, secret: 's', ...config }, { s: secret ?? server.token }),
  ];
}

describe('Slack', () => {
  async function setUp() {
    const [server, slack] = await connected('slack', startSlack());
    const [, , channel] = ['general', 'random', 'engineering'].map(server.addChannel);
    return { server, slack, channel };
  }

  test('a channel is judged by its name however it is given', async () => {
    const { server, slack, channel } = await setUp();
    for (const given of ['#engineering', 'Engineering', channel.id]) {
      const prepared = await slack.prepare('send-message', { channel: given, text: 'x' });
      expect(await prepared.observe()).toMatchObject({
        call: { permission: 'slack:send:#engineering', args: { channel: '#engineering' } },
        observed: { channel: channel.id },
      });
    }
    await expect(run(slack, 'read-channel', { channel: 'U024BE7LH' })).rejects.toThrow('no channel');
    expect(server.requests.map(({ path }) => path)).toEqual(['/conversations.list', '/conversations.list']);
  });

  test('text stays text, and messages can be read and reacted to', async () => {
    const { slack, channel } = await setUp();
    const sent = await run(slack, 'send-message', { channel: '#engineering', text: '<!channel> a & b' });
    const reaction = { channel: '#engineering', timestamp: sent.result.ts, name: 'eyes' };
    await run(slack, 'add-reaction', reaction);
    expect((await run(slack, 'read-channel', { channel: channel.id })).result.messages).toMatchObject([
      { text: '&lt;!channel&gt; a &amp; b', reactions: ['eyes'] },
    ]);
    expect(await run(slack, 'add-reaction', reaction)).toMatchObject({
      outcome: 'failed',
      reason: 'Slack answered already_reacted.',
    });
  });

  test("Slack's own internal error leaves a message unknown", async () => {
    const { server, slack } = await setUp();
    server.failNext(/postMessage/, { body: { ok: false, error: 'internal_error' } });
    expect(await run(slack, 'send-message', { channel: 'general', text: 'x' })).toMatchObject({
      outcome: 'unknown',
    });
  });
});

describe('Stripe', () => {
  test('charges are created in explicit units, and read', async () => {
    const [, stripe] = await connected('stripe', startStripe());
    const create = (args) => run(stripe, 'create-charge', { customer: 'cus_1', ...args });
    await expect(create({ amount: '5.50', currency: 'usd' })).rejects.toThrow('must be integer');
    await expect(create({ amount: 500 })).rejects.toThrow('"currency" is required');
    const { result } = await create({ amount: '500', currency: 'JPY' });
    expect(await run(stripe, 'read-charge', { charge: result.id })).toMatchObject({
      result: { amount: 500, currency: 'jpy' },
    });
    expect((await run(stripe, 'list-charges', { customer: 'cus_1' })).result.data).toHaveLength(1);
  });

  test('an omitted refund amount is resolved before it is judged', async () => {
    const [server, stripe] = await connected('stripe', startStripe());
    const charge = server.addCharge(90_000, 'eur').id;
    await run(stripe, 'refund', { charge, amount: 100 });
    const { call } = await (await stripe.prepare('refund', { charge })).observe();
    expect(call).toMatchObject({
      permission: 'stripe:refund:charges/ch_1',
      args: { amount: 89_900, currency: 'eur' },
    });
    await expect(run(stripe, 'refund', { charge, currency: 'usd' })).rejects.toThrow('in eur');
  });

  test("an unknown refund is resent under the action's id, but not once Stripe may have forgotten it", async () => {
    const [server, stripe] = await connected('stripe', startStripe());
    const call = await stripe.prepare('refund', { charge: server.addCharge(500).id, amount: 100 });
    const settle = (age) => call.settle({ ...attempt(), sentAt: Date.now() - age });
    server.failNext(/refunds/, 'reset', { afterActing: true });
    expect(await call.send(attempt())).toMatchObject({ outcome: 'unknown' });
    expect(await settle(23 * 3_600_000)).toBeUndefined();
    server.failNext(/refunds/, { status: 409 });
    expect(await settle(0)).toBeUndefined();
    expect(await settle(0)).toMatchObject({ outcome: 'done', result: { id: 're_1' } });
    expect(server.refunds).toHaveLength(1);
    expect(server.requests.map(({ headers }) => headers['idempotency-key'])).toEqual([
      'act_1',
      'act_1',
      'act_1',
    ]);
  });
});

describe('messages', () => {
  const accepting = () => startLoopback(() => ({ body: { id: '1' } }));

  test('email goes to one address, from the sender that the charter names', async () => {
    const [server, email] = await connected('email', accepting(), { from: 'bot@acme.test' }, 're_key');
    const message = { to: 'Ada@Acme.test', subject: 'Hi', text: 'Hello' };
    expect(await email.prepare('send', message)).toMatchObject({ permission: 'email:send:ada@acme.test' });
    await run(email, 'send', message);
    expect(server.requests[0].body).toEqual({ ...message, to: 'ada@acme.test', from: 'bot@acme.test' });
    for (const more of [
      { to: 'a@acme.test,b@evil.test' },
      { bcc: 'b@evil.test' },
      { from: 'ceo@acme.test' },
      { subject: 'a\nb' },
    ])
      await expect(email.prepare('send', { ...message, ...more })).rejects.toMatchObject({ code: 'invalid' });
  });

  test("Discord's webhook token is concealed, and nobody is mentioned", async () => {
    const [server, discord] = await connected(
      'discord',
      accepting(),
      {},
      'https://discord.test/api/webhooks/1/long-hook-token',
    );
    await run(discord, 'webhook', { text: '@everyone' });
    expect(server.requests).toMatchObject([
      {
        url: '/api/webhooks/1/long-hook-token?wait=true',
        body: { content: '@everyone', allowed_mentions: { parse: [] } },
      },
    ]);
    expect(discord.concealed).toContain('long-hook-token');
  });

  test("an SMS is paid for at the operator's price", async () => {
    const config = { account: 'AC1', from: '+15005550006', actions: { send: { price: 0.05 } } };
    const [server, sms] = await connected('sms', accepting(), config, 'auth');
    expect(await sms.actions()).toMatchObject([{ type: 'paid', price: 0.05 }]);
    await run(sms, 'send', { to: '+14155550100', text: 'a&b' });
    expect(server.requests[0]).toMatchObject({
      path: '/2010-04-01/Accounts/AC1/Messages.json',
      headers: { authorization: `Basic ${btoa('AC1:auth')}` },
      body: { To: '+14155550100', From: '+15005550006', Body: 'a&b' },
    });
  });
});

describe('compute', () => {
  test.each([
    ['hash', { text: 'abc', algorithm: 'md5' }, { hex: '900150983cd24fb0d6963f7d28e17f72' }],
    ['statistics', { numbers: '[4,1,10,2]' }, { count: 4, sum: 17, median: 3, min: 1, max: 10 }],
    ['statistics', { numbers: Array(10).fill(0.1) }, { sum: 1, sampleStandardDeviation: 0 }],
    ['count-text', { text: 'a 😀\r\nb\n' }, { words: 3, characters: 7, lines: 2, bytes: 10 }],
    [
      'convert-time',
      { time: '2027-07-01T18:30:00Z', zone: 'Asia/Kolkata' },
      { time: '2027-07-02T00:00:00+05:30', weekday: 'Friday' },
    ],
  ])('%s of %j', async (action, args, result) => {
    const call = await connect('compute', { kind: 'compute' }).prepare(action, args);
    expect(call).toMatchObject({
      permission: `compute:run:${action}`,
      definition: { type: 'compute', effect: false },
    });
    expect(await call.send(attempt())).toMatchObject({ outcome: 'done', result });
  });

  test('an unknown time zone fails by name', async () => {
    const outcome = await run(connect('c', { kind: 'compute' }), 'convert-time', {
      time: '2027-07-01T18:30:00Z',
      zone: 'Mars',
    });
    expect(outcome).toMatchObject({ outcome: 'failed', reason: expect.stringContaining('Mars') });
  });
});

test('the catalogue lists an integration as it will be once connected', async () => {
  const known = KNOWN_INTEGRATIONS.find(({ name }) => name === 'slack');
  expect(known.actions).toEqual(await connect('slack', { kind: 'slack', secret: 's' }).actions());
});
