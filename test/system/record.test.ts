import { createHash, createPublicKey, generateKeyPairSync, verify } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { eventually } from '../support/system.ts';
import { SECRET, shop, useShop } from './shop.ts';

const it = useShop();
const note = (session, key?, text = 'x') => session.do('crm:note', { path: 'a', text }, key);

describe('guarantee 1: recorded before done', () => {
  test('the authorisation is in the log when the call arrives, and the plain path is two events', async () => {
    const clerk = await it.system.spawn('clerk');
    await note(clerk);
    const ofClerk = async () =>
      (await it.events()).filter(({ actor }) => actor === clerk.id).map(({ type }) => type);
    let seen;
    it.crm.respond = async () => void (seen = await ofClerk());
    await note(clerk);
    expect(seen).toEqual(['grant.issued', 'action.authorised', 'action.finished', 'action.authorised']);
    expect(await ofClerk()).toEqual([...seen, 'action.finished']);
  });

  test('every stream is a hash chain, and arguments and results are not among its facts', async () => {
    it.crm.respond = () => ({ body: { answer: 'a private reply' } });
    await note(
      await it.system.spawn('clerk', { task: 'a private task' }),
      'a private key',
      'a private argument',
    );
    const heads = new Map();
    for (const { stream, data, hash, content } of await it.system.records()) {
      expect(createHash('sha256').update(data).digest('base64url')).toBe(hash);
      expect(JSON.parse(data).previous).toBe(heads.get(stream) ?? null);
      expect(`${data}${content}`).not.toContain('a private');
      heads.set(stream, hash);
    }
  });
});

describe('guarantee 3: at most once', () => {
  test('a key gives the first result, in any order of arguments and 32 times at once', async () => {
    const clerk = await it.system.spawn('clerk');
    it.crm.respond = () => ({ body: { number: it.crm.calls.length } });
    const replies = await Promise.all(Array.from({ length: 32 }, () => note(clerk, 'k')));
    replies.push(await clerk.do('crm:note', { text: 'x', path: 'a' }, 'k'));
    for (const { body } of replies)
      expect(body).toEqual({ ...replies[0].body, state: 'done', result: { number: 1 } });
    expect(it.sent()).toHaveLength(1);
  });

  test('a key with other arguments is a conflict, and another session may use it', async () => {
    const [one, two] = [await it.system.spawn('clerk'), await it.system.spawn('clerk')];
    await note(one, 'k');
    expect((await note(one, 'k', 'other')).status).toBe(409);
    expect((await note(two, 'k', 'other')).status).toBe(200);
  });

  test('a key joins a call that awaits approval', async () => {
    const clerk = await it.system.spawn('clerk');
    const send = async () => (await clerk.do('crm:send', { to: 'a', text: 'b' }, 'k')).body;
    const first = await send();
    expect(await send()).toEqual(first);
  });

  test('a time-out is unknown, is never resent, and waits for a person', async () => {
    const clerk = await it.system.spawn('clerk');
    it.crm.respond = () => new Promise(() => {});
    const { status, body } = await clerk.do('crm:slow', {}, 'k');
    expect([status, body.state]).toEqual([502, 'unknown']);
    expect((await clerk.do('crm:slow', {}, 'k')).body).toMatchObject({ id: body.id, state: 'unknown' });
    expect(await it.queued()).toContainEqual(
      expect.objectContaining({ id: body.id, kind: 'attention', action: 'crm:slow' }),
    );

    const resolve = async (who) => (await who.post(`/v1/actions/${body.id}/resolve`, { done: true })).status;
    expect([
      await resolve(clerk),
      await resolve(it.bob),
      await resolve(it.alice),
      await resolve(it.maria),
    ]).toEqual([403, 403, 200, 409]);
    expect((await it.ended(body.id)).state).toBe('done');
    expect((await it.queued()).map(({ id }) => id)).not.toContain(body.id);
    expect(it.sent()).toHaveLength(1);
  });

  test('after a crash: a call in flight is unknown, a pending one runs once, and old keys hold', async () => {
    const clerk = await it.system.spawn('clerk');
    const early = (await note(clerk, 'early')).body;
    // Enough events for a snapshot, which moves used keys out of memory.
    await Promise.all(
      Array.from({ length: 32 }, async () => {
        for (let count = 0; count < 16; count++) await clerk.do('crm:order', { order: 1 });
      }),
    );
    const pending = (await clerk.do('crm:send', { to: 'a', text: 'b' })).body;
    it.crm.calls.length = 0;
    const arrived = Promise.withResolvers<void>();
    it.crm.respond = () => (arrived.resolve(), new Promise(() => {}));
    const lost = clerk.do('crm:slow', {}, 'lost').catch(() => {});
    await arrived.promise;
    await it.system.restart({ kill: true });
    await lost;
    it.crm.respond = () => {};

    expect((await note(clerk, 'early')).body.id).toBe(early.id);
    await it.approve(it.alice, pending.approval);
    expect((await it.ended(pending.id)).state).toBe('done');
    await eventually(async () => (await clerk.do('crm:slow', {}, 'lost')).body.state === 'unknown');
    expect(it.sent()).toEqual(['POST /slow', 'POST /messages/a']);
  }, 120_000);
});

describe('guarantee 8: secrets stay with the service that sends them', () => {
  test('the upstream gets the credential, and its echo is redacted', async () => {
    const clerk = await it.system.spawn('clerk');
    for (const status of [200, 400, 500]) {
      it.crm.respond = ({ headers }) => ({
        status,
        body: { seen: headers.authorization, url: `/x?key=${encodeURIComponent(SECRET)}` },
      });
      const { body } = await note(clerk);
      const everywhere = JSON.stringify([body, await it.ended(body.id), await it.queued(), it.system.logs()]);
      expect(everywhere).toContain('Bearer ');
      expect(everywhere).not.toContain('7Hq2');
    }
    expect(it.crm.calls[0].headers.authorization).toBe(`Bearer ${SECRET}`);
  });

  test('input that holds a secret is refused', async () => {
    expect((await note(await it.system.spawn('clerk'), undefined, `it is ${SECRET}`)).status).toBe(400);
    expect((await it.louis.post('/v1/sessions', { agent: 'clerk', task: SECRET })).status).toBe(400);
    expect(it.sent()).toEqual([]);
  });

  test('a stored secret is used, and neither it nor any token is kept in the clear', async () => {
    const value = 'stored-secret-5Rt8uYp3';
    await it.system.apply(shop(it.crm.url).replace('secret: crm-token', 'secret: stored'));
    const clerk = await it.system.spawn('clerk');
    expect((await note(clerk)).body).toMatchObject({
      state: 'failed',
      reason: expect.stringContaining('charter secret set stored'),
    });
    expect((await it.alice.put('/v1/secrets/stored', { value })).status).toBe(403);
    await it.louis.put('/v1/secrets/stored', { value });
    await note(clerk);
    expect(it.crm.calls.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${value}`]);
    expect((await it.louis.get('/v1/secrets')).body.items).toContainEqual({
      name: 'stored',
      source: 'vault',
    });

    const databases = readdirSync(it.system.data).filter((name) => name.includes('.db'));
    const kept = [
      JSON.stringify(await it.events()),
      it.system.logs(),
      ...databases.map((name) => readFileSync(join(it.system.data, name), 'latin1')),
    ].join();
    for (const hidden of [value, clerk.token, it.alice.token]) expect(kept.includes(hidden)).toBe(false);
    await it.louis.delete('/v1/secrets/stored');
    expect((await it.louis.get('/v1/secrets')).body.items).toContainEqual({
      name: 'stored',
      source: 'missing',
    });
  });
});

describe('why', () => {
  test('shows what caused an action, who did it for whom, what allowed it and what it produced', async () => {
    const clerk = await it.bob.spawn('clerk', { task: 'Answer Ann' });
    const child = await clerk.spawn('helper', { task: 'Write to her', permissions: ['crm:send:*'] });
    const { id, approval } = (await child.do('crm:send', { to: 'ann', text: 'b' })).body;
    await it.alice.post(`/v1/queue/${approval}/approve`, { reason: 'Fine' });
    await it.ended(id);

    const { nodes, edges } = (await it.carol.get(`/v1/why/${id}`)).body;
    const follow = (from, ...types) =>
      nodes.find(
        (node) =>
          node.id ===
          types.reduce((at, type) => edges.find((edge) => edge.from === at && edge.type === type)?.to, from),
      );
    expect(nodes[0]).toMatchObject({ id, type: 'action' });
    expect(follow(id, 'caused-by').label).toBe('Write to her');
    expect(follow(id, 'performed-by', 'spawned-by').id).toBe(clerk.id);
    expect(follow(id, 'acts-for').id).toBe('member:bob');
    expect(follow(id, 'decided-by').label).toBe('approve crm:send:*');
    expect(follow(id, 'decided-under').type).toBe('charter');
    expect(follow(id, 'authorised-by', 'rests-on').details.reason).toBe('Fine');
    expect(follow(id, 'authorised-by', 'rests-on', 'approved-by').id).toBe('member:alice');
    expect(follow(id, 'produced').label).toBe('done');

    const { statement, signature } = follow(id, 'authorised-by').details;
    const { publicKey } = (await it.events()).find(({ type }) => type === 'key.introduced').facts;
    expect(
      verify(null, Buffer.from(statement), createPublicKey(publicKey), Buffer.from(signature, 'base64url')),
    ).toBe(true);
    expect(JSON.parse(statement)).toMatchObject({
      session: child.id,
      scope: 'crm:send:ann',
      approval: { id: approval, by: 'member:alice' },
    });
    expect((await it.carol.get(`/v1/why/${id}?depth=1`)).body.truncated).toBe(true);
  });

  test('names an id that does not exist', async () => {
    const { status, body } = await it.louis.get('/v1/why/act_nothing_here');
    expect([status, body.detail]).toEqual([404, expect.stringContaining('act_nothing_here')]);
  });
});

describe('HTTP', () => {
  test('lists are paged and filtered', async () => {
    const clerk = await it.system.spawn('clerk');
    const trace = 'a1'.repeat(16);
    const ids = [
      (
        await clerk.post(
          '/v1/actions',
          { action: 'crm:order', args: { order: 0 } },
          { traceparent: `00-${trace}-${'b2'.repeat(8)}-01` },
        )
      ).body.id,
    ];
    ids.push(
      ...(await Promise.all(
        [1, 2, 3, 4].map(async (order) => (await clerk.do('crm:order', { order })).body.id),
      )),
    );
    const first = (await clerk.get('/v1/actions?limit=3&since=1h&agent=clerk')).body;
    const second = (await clerk.get(`/v1/actions?limit=3&cursor=${first.next}`)).body;
    expect([...first.items, ...second.items].map(({ id }) => id).sort()).toEqual(ids.toSorted());
    expect(second.next).toBeUndefined();
    expect((await it.louis.get(`/v1/actions?trace=${trace}`)).body.items).toMatchObject([{ id: ids[0] }]);
    expect((await clerk.get('/v1/actions?since=2999-01-01')).body.items).toEqual([]);
  });

  test.each([
    ['broken JSON', '{"action":', 400, 'not valid JSON'],
    ['an unknown action', { action: 'crm:nothing' }, 404, 'nothing'],
    ['an unknown integration', { action: 'constructor:x' }, 404, 'crm'],
    ['a missing argument', { action: 'crm:send', args: { to: 'a' } }, 400, 'text'],
    [
      'a number that would be rounded',
      '{"action":"crm:order","args":{"order":12345678901234567890}}',
      400,
      'as text',
    ],
    [
      'deep nesting',
      `{"action":"crm:note","args":{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}}`,
      400,
      'nested',
    ],
  ])('%s gets a problem that names the cause', async (_, body, status, cause) => {
    const reply = await (await it.system.spawn('clerk')).post('/v1/actions', body);
    expect([reply.status, reply.body.detail]).toEqual([status, expect.stringContaining(cause)]);
  });

  test('megabytes of arguments and result pass intact', async () => {
    const text = 'é"\\\u0000😀'.repeat(100_000);
    it.crm.respond = ({ body }) => ({ body });
    const { body } = await note(await it.system.spawn('clerk'), undefined, text);
    const { args, result } = await it.ended(body.id);
    expect([body.result.text, result.text, args.text].every((copy) => copy === text)).toBe(true);
  });

  test('the OpenAPI document and the catalogue describe what there is', async () => {
    const { paths } = (await it.system.as().get('/openapi.json')).body;
    expect(paths['/v1/actions'].post.requestBody.content['application/json'].schema.required).toEqual([
      'action',
    ]);
    expect(paths['/v1/queue/{id}/approve'].post.parameters[0]).toMatchObject({ name: 'id', in: 'path' });
    expect((await it.bob.get('/v1/catalogue?action=crm:lookup')).body.items).toMatchObject([
      { permission: 'crm:lookup:{name}', price: 0.09 },
    ]);
  });
});

describe('guarantee 10: the log is the only truth', () => {
  test('a rebuild gives the same queue, lists and graph, and runs nothing', async () => {
    const clerk = await it.system.spawn('clerk');
    await clerk.do('crm:lookup', { name: 'a' });
    await clerk.do('crm:send', { to: 'a', text: 'waiting' });
    const answers = async () => {
      const [queue, sessions, actions] = await Promise.all(
        ['queue?all=true', 'sessions', 'actions?limit=40'].map(
          async (path) => (await it.louis.get(`/v1/${path}`)).body,
        ),
      );
      return [
        queue,
        sessions,
        actions,
        await Promise.all(actions.items.map(async ({ id }) => (await it.louis.get(`/v1/why/${id}`)).body)),
      ];
    };
    const before = await answers();
    expect((await it.alice.post('/v1/rebuild')).status).toBe(403);
    const { length } = await it.events();
    const { events } = (await it.louis.post('/v1/rebuild')).body;
    // Reactions note their progress in the log at any moment.
    expect(events).toBeGreaterThanOrEqual(length);
    expect(events).toBeLessThanOrEqual((await it.events()).length);
    expect(await answers()).toEqual(before);
    expect(it.sent()).toHaveLength(1);
  });
});

test('the gateway sends nothing on a grant that it cannot verify', async () => {
  const { publicKey } = generateKeyPairSync('ed25519');
  const clerk = await it.system.spawn('clerk');
  await it.system.restart({
    meanwhile: () =>
      writeFileSync(
        join(it.system.data, 'keys/signing.pub'),
        publicKey.export({ type: 'spki', format: 'pem' }),
      ),
  });
  expect((await note(clerk)).body).toMatchObject({
    state: 'failed',
    reason: expect.stringContaining('grant was not valid'),
  });
  expect(it.sent()).toEqual([]);
});
