import { LIMITS } from '@charter/contracts';
import { withTraceparent } from '@charter/telemetry';
import { describe, expect, test } from '@jest/globals';
import { attempt, closedAfterTest, connect, run } from '../../testing/harness.ts';
import { startLoopback } from '../../testing/index.ts';

const SECRET = 's3cret/+value';
const actions = {
  refund: {
    request: 'POST /orders/{order}/refunds',
    permission: 'refund:orders/{order}',
    input: { type: 'object', properties: { amount: { type: 'number' }, notify: { default: true } } },
    price: 0.02,
  },
  order: { request: 'GET /orders/{order}?view=full', permission: 'read:orders/{order}' },
  ship: {
    request: 'PUT /orders/{order}',
    precondition: { action: 'order', args: { order: '{order}' }, pick: 'state.name' },
  },
};

async function crm(config = {}, handle = () => ({ body: { ok: 1 } })) {
  const server = closedAfterTest(await startLoopback(handle));
  const secrets = { token: `${SECRET}\n` };
  const connector = connect(
    'crm',
    { kind: 'http', url: `${server.url}/v1/`, secret: 'token', actions, ...config },
    secrets,
  );
  return {
    server,
    connector,
    secrets,
    refund: () => run(connector, 'refund', { order: 1 }),
    read: () => run(connector, 'order', { order: 1 }),
  };
}

describe('requests', () => {
  test('what is checked is what is sent, with the trace', async () => {
    const { server, connector } = await crm();
    const call = await connector.prepare('refund', { order: 'a?x=1#b%2F', amount: '12' });
    expect(call).toMatchObject({
      permission: 'crm:refund:orders/a?x=1#b%2F',
      args: { amount: 12, notify: true },
      definition: { type: 'paid', price: 0.02, effect: true },
      timeout: 30_000,
    });
    expect(server.requests).toEqual([]);
    const traceparent = `00-${'1'.repeat(32)}-${'2'.repeat(16)}-01`;
    expect(await withTraceparent(traceparent, () => call.send(attempt()))).toEqual({
      outcome: 'done',
      result: { ok: 1 },
    });
    expect(server.requests[0]).toMatchObject({
      url: '/v1/orders/a%3Fx%3D1%23b%252F/refunds',
      headers: { authorization: `Bearer ${SECRET}`, traceparent },
    });
    expect(server.requests[0].body).toEqual({ amount: 12, notify: true });
  });

  test("other arguments form a GET's query, and cannot override its fixed part or the credential", async () => {
    const { server, connector } = await crm({ auth: { type: 'query', name: 'key' } });
    await run(connector, 'order', { order: 1, tag: ['a&b', 'c'] });
    expect(server.requests[0].url).toBe('/v1/orders/1?view=full&tag=a%26b&tag=c&key=s3cret%2F%2Bvalue');
    expect(connector.concealed).toContain('s3cret%2F%2Bvalue');
    for (const name of ['view', 'key'])
      await expect(connector.prepare('order', { order: 1, [name]: 'x' })).rejects.toThrow(
        'set by the integration',
      );
  });

  test('bad calls are refused by kind', async () => {
    const { connector } = await crm();
    await expect(connector.prepare('constructor', {})).rejects.toMatchObject({ code: 'not-found' });
    await expect(connector.prepare('refund', { order: '../../admin' })).rejects.toMatchObject({
      code: 'invalid',
    });
  });

  test.each([
    [{ body: '{"id":9007199254740993,"n":1.5}' }, { id: '9007199254740993', n: 1.5 }],
    [{ body: '\ufeff[1]' }, [1]],
    [
      { body: Buffer.from('café', 'latin1'), headers: { 'content-type': 'text/plain; charset=iso-8859-1' } },
      'café',
    ],
    [
      { body: Buffer.from([255, 0]), headers: { 'content-type': 'image/png' } },
      { contentType: 'image/png', base64: '/wA=' },
    ],
    [{ status: 204 }, null],
  ])('reply %# is parsed without loss', async (answer, result) => {
    expect(await (await crm({}, () => answer)).read()).toEqual({ outcome: 'done', result });
  });

  test('a precondition observes a short fact, and digests prose', async () => {
    let name = 'paid';
    const { server, connector } = await crm({}, () => ({ body: { state: { name } } }));
    const call = await connector.prepare('ship', { order: 7 });
    expect((await call.observe()).observed).toEqual({ 'state.name': 'paid' });
    expect(server.requests).toMatchObject([{ method: 'GET', path: '/v1/orders/7' }]);
    name = 'held for Ada Lovelace';
    expect((await call.observe()).observed['state.name']).toMatch(/^sha256:\w{32}$/);
    name = undefined;
    await expect(call.observe()).rejects.toThrow('has no "state.name"');
  });
});

describe('outcomes', () => {
  test.each([
    [{ status: 422 }, 'failed'],
    [{ status: 429, headers: { 'retry-after': '0' } }, 'failed'],
    [{ status: 307, headers: { location: '/other' } }, 'failed'],
    [{ status: 303, headers: { location: '/other' } }, 'unknown'],
    [{ status: 500 }, 'unknown'],
    [{ status: 504 }, 'unknown'],
    ['reset', 'unknown'],
    ['silence', 'unknown'],
  ])('%j makes a write %s, sent once, and a read failed', async (reaction, outcome) => {
    const { server, refund, read } = await crm({ timeout: reaction === 'silence' ? 1 : 30 }, () => reaction);
    expect(await refund()).toMatchObject({ outcome });
    expect(server.requests).toHaveLength(1);
    expect(await read()).toMatchObject({ outcome: 'failed' });
  });

  test('with no connection or no secret, a write has certainly failed', async () => {
    const { server, refund, secrets } = await crm();
    await server.close();
    expect(await refund()).toMatchObject({
      outcome: 'failed',
      reason: expect.stringContaining('Nothing was sent'),
    });
    secrets.token = 'two\nlines';
    expect(await refund()).toMatchObject({ outcome: 'failed', reason: expect.not.stringContaining('lines') });
    delete secrets.token;
    expect(await refund()).toEqual({ outcome: 'failed', reason: 'No secret token' });
  });

  test('an oversized reply is dropped, and a write that it confirms is still done', async () => {
    const { refund, read } = await crm({}, () => ({ body: Buffer.alloc(LIMITS.upstreamReplyBytes + 1) }));
    expect(await read()).toMatchObject({ outcome: 'failed', reason: expect.stringContaining('8 MiB') });
    expect(await refund()).toMatchObject({
      outcome: 'done',
      result: { withheld: expect.stringContaining('8 MiB') },
    });
  });

  test('a read waits out a short rate limit', async () => {
    const { server, read } = await crm();
    server.failNext(/GET/, { status: 429, headers: { 'retry-after': '0' } });
    expect(await read()).toMatchObject({ outcome: 'done' });
  });

  test('closing lets a call finish', async () => {
    const { connector } = await crm();
    const sending = (await connector.prepare('refund', { order: 1 })).send(attempt());
    await connector.close();
    expect(await sending).toMatchObject({ outcome: 'done' });
  });
});

describe('credentials', () => {
  test('a header or basic credential is sent, concealed, and follows a rotated secret', async () => {
    const header = await crm({ auth: { type: 'header', name: 'X-Key', prefix: 'Token ' } });
    await header.read();
    header.secrets.token = 'rotated';
    await header.read();
    expect(header.server.requests.map(({ headers }) => headers['x-key'])).toEqual([
      `Token ${SECRET}`,
      'Token rotated',
    ]);

    const basic = await crm({ auth: { type: 'basic', user: 'me' } });
    await basic.read();
    expect(basic.server.requests[0].headers.authorization).toBe(`Basic ${btoa(`me:${SECRET}`)}`);
    expect(basic.connector.concealed).toContain(btoa(`me:${SECRET}`));
  });

  test('a redirect is followed within the origin, and never to another', async () => {
    const other = closedAfterTest(await startLoopback(() => ({})));
    const { server, read } = await crm();
    server.failNext(/GET/, { status: 301, headers: { location: '/moved' } });
    expect(await read()).toMatchObject({ outcome: 'done' });
    server.failNext(/GET/, { status: 302, headers: { location: other.url } });
    expect(await read()).toMatchObject({
      outcome: 'failed',
      reason: expect.stringContaining('not followed'),
    });
    expect(other.requests).toEqual([]);
  });

  test('parallel calls that meet an expired OAuth token share one refresh', async () => {
    let valid = 'first';
    let acted = 0;
    const issuer = closedAfterTest(
      await startLoopback(() => ({ body: { access_token: valid, expires_in: 3600 } })),
    );
    const { refund, connector } = await crm(
      { auth: { type: 'oauth', token_url: `${issuer.url}/token`, client_id: 'us', scope: 'orders' } },
      ({ headers }) => (headers.authorization === `Bearer ${valid}` ? { body: ++acted } : { status: 401 }),
    );
    const many = () => Promise.all(Array.from({ length: 16 }, refund));
    await many();
    expect(issuer.requests).toMatchObject([{ body: { grant_type: 'client_credentials', scope: 'orders' } }]);
    valid = 'second';
    expect((await many()).map(({ outcome }) => outcome)).toEqual(Array(16).fill('done'));
    expect([issuer.requests.length, acted]).toEqual([2, 32]);
    expect(connector.concealed).toEqual(expect.arrayContaining(['first', 'second']));

    valid = 'third';
    issuer.failNext(/POST/, { status: 500 });
    expect(await refund()).toMatchObject({ outcome: 'failed' });
    expect(await refund()).toMatchObject({ outcome: 'done' });
  });
});
