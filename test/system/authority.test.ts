import { describe, expect, test } from '@jest/globals';
import { eventually } from '../support/system.ts';
import { CLERK, shop, useShop } from './shop.ts';

const it = useShop();
const stateOf = async (session, action, args) => (await session.do(action, args)).body.state;
const read = (session) => session.do('crm:order', { order: 1 });

describe('guarantee 2: doubt never allows', () => {
  test.each([
    [{ amount: 499 }, 'done'],
    [{ amount: 500 }, 'pending'],
    [{ amount: '9' }, 'pending'],
    [{}, 'pending'],
  ])('a refund of %j is %s', async (args, state) => {
    expect(await stateOf(await it.system.spawn('clerk'), 'crm:refund', { order: 1, ...args })).toBe(state);
  });

  test('a deny that cannot be evaluated denies, and the denial is on the record', async () => {
    await it.change({ clerk: [...CLERK, '{ deny: "crm:note:*", when: "args.size > 3" }'] });
    const clerk = await it.system.spawn('clerk');
    const { status, body } = await clerk.do('crm:note', { path: 'a' });
    expect([status, body.state]).toEqual([403, 'denied']);
    expect((await clerk.get('/v1/actions?state=denied')).body.items).toMatchObject([
      { id: body.id, permission: 'crm:note:a' },
    ]);
    expect(await stateOf(clerk, 'crm:note', { path: 'a', size: 1 })).toBe('done');
  });

  test('every answer names its rule', async () => {
    const clerk = await it.system.spawn('clerk');
    const can = async (permission) => (await clerk.post('/v1/can', { permission })).body;
    expect(await can('crm:read:orders/1')).toMatchObject({ decision: 'auto', rule: 'crm:read:orders/*' });
    expect(await can('crm:note:prod/x')).toMatchObject({ decision: 'approve', rule: 'crm:note:prod/*' });
    expect(await can('crm:note:secret/x')).toMatchObject({ decision: 'deny', rule: 'crm:*:secret/*' });
    expect(await can('crm:read:orders-private/1')).toMatchObject({ decision: 'deny', rule: null });
  });

  test.each(['../../admin', 'a?x=1', 'a#b', 'a%2Fb', 'a/b'])(
    'the path argument %s is refused or stays one segment',
    async (order) => {
      const { status } = await (await it.system.spawn('clerk')).do('crm:order', { order });
      expect(it.sent()).toEqual(status === 400 ? [] : [`GET /orders/${encodeURIComponent(order)}`]);
    },
  );
});

describe('guarantee 5: authority only narrows down a chain', () => {
  test('a child gets only what it names', async () => {
    const clerk = await it.system.spawn('clerk');
    expect((await read(await clerk.spawn('helper'))).status).toBe(403);
    const child = await clerk.spawn('helper', { permissions: ['crm:read:orders/1'] });
    expect((await read(child)).status).toBe(200);
    expect((await child.do('crm:order', { order: 2 })).status).toBe(403);
    expect((await child.get('/v1/permissions')).body.items).toContainEqual(
      expect.objectContaining({ permission: 'crm:read:orders/1', mode: 'auto' }),
    );
  });

  test("a read-only parent's child cannot write, whatever its profile", async () => {
    const child = await (await it.system.spawn('reader')).spawn('writer', { permissions: ['crm:*:*'] });
    expect(await stateOf(child, 'crm:note', { path: 'a' })).toBe('denied');
    expect((await read(child)).status).toBe(200);
  });

  test("a parent's `approve` binds its child, and what is not delegatable is not passed on", async () => {
    const clerk = await it.system.spawn('clerk');
    const child = await clerk.spawn('writer', { permissions: ['crm:send:*', 'crm:note:*'] });
    expect(await stateOf(child, 'crm:send', { to: 'a', text: 'b' })).toBe('pending');
    expect(await stateOf(child, 'crm:note', { path: 'prod/x' })).toBe('pending');
    expect(await stateOf(child, 'crm:note', { path: 'dev/x' })).toBe('done');
    expect(
      (await clerk.post('/v1/sessions', { agent: 'helper', task: 't', permissions: ['crm:refund:orders/*'] }))
        .status,
    ).toBe(403);
  });

  test("a child has no more money or time than its parent, and spends its parent's", async () => {
    const clerk = await it.system.spawn('clerk', { budget: 0.1, timeout: 600 });
    expect((await clerk.post('/v1/sessions', { agent: 'helper', task: 't', budget: 0.2 })).status).toBe(403);
    const options = { permissions: ['crm:lookup:*'], budget: 0.1, timeout: 6000 };
    const [one, two] = [await clerk.spawn('helper', options), await clerk.spawn('helper', options)];
    expect(await stateOf(one, 'crm:lookup', { name: 'a' })).toBe('done');
    expect(await stateOf(two, 'crm:lookup', { name: 'a' })).toBe('denied');
    const parent = (await clerk.get('/v1/status')).body;
    expect(parent.budget).toEqual({ limit: 0.1, spent: 0.09 });
    expect((await one.get('/v1/status')).body.expires).toBe(parent.expires);
    expect((await it.louis.get('/v1/sessions')).body.items.find(({ id }) => id === clerk.id).budget).toEqual(
      parent.budget,
    );
  });

  test('with $4.75 of $5 spent, exactly two of four racing $0.09 calls run', async () => {
    const clerk = await it.system.spawn('clerk', { budget: 5 });
    await clerk.do('crm:dossier', { name: 'a' });
    const states = await Promise.all([1, 2, 3, 4].map((name) => stateOf(clerk, 'crm:lookup', { name })));
    expect(states.sort()).toEqual(['denied', 'denied', 'done', 'done']);
    expect((await clerk.get('/v1/status')).body.budget.spent).toBe(4.93);
  });

  test('a call that fails costs nothing', async () => {
    const clerk = await it.system.spawn('clerk', { budget: 1 });
    it.crm.respond = () => ({ status: 404 });
    expect(await stateOf(clerk, 'crm:lookup', { name: 'a' })).toBe('failed');
    expect((await clerk.get('/v1/status')).body.budget.spent).toBe(0);
  });

  test('of a hundred refunds of 499 over many sessions, four run unasked under a limit of 2,000', async () => {
    const sessions = await Promise.all(Array.from({ length: 10 }, () => it.system.spawn('cashier')));
    const calls = Array.from({ length: 100 }, (_, order) =>
      stateOf(sessions[order % 10], 'crm:refund', { order, amount: 499 }),
    );
    const states = await Promise.all(calls);
    expect(states.filter((state) => state === 'done')).toHaveLength(4);
    expect(states.filter((state) => state === 'pending')).toHaveLength(96);
    expect(it.sent()).toHaveLength(4);

    const { id, approval } = (await sessions[0].do('crm:refund', { order: 1, amount: 5 })).body;
    await it.approve(it.alice, approval);
    expect((await it.ended(id)).state).toBe('done');
    await Promise.all(sessions.map((session) => it.louis.delete(`/v1/sessions/${session.id}`)));
  });
});

describe('guarantee 6: narrowing is immediate', () => {
  test('ending a session ends its descendants and not its parent', async () => {
    const permissions = ['crm:read:orders/*'];
    const root = await it.system.spawn('reader');
    const child = await root.spawn('helper', { permissions });
    const grandchild = await child.spawn('helper', { permissions });
    expect((await read(grandchild)).status).toBe(200);
    expect((await grandchild.delete(`/v1/sessions/${root.id}`)).status).toBe(403);
    expect((await root.delete(`/v1/sessions/${child.id}`)).body.ended).toEqual([child.id, grandchild.id]);
    expect([(await read(grandchild)).status, (await read(child)).status, (await read(root)).status]).toEqual([
      401, 401, 200,
    ]);
  });

  test('a pause stops an agent and what it spawned, or a workspace, until it is lifted', async () => {
    const [clerk, reader] = [await it.system.spawn('clerk'), await it.system.spawn('reader')];
    const child = await clerk.spawn('helper', { permissions: ['crm:read:orders/*'] });
    const { approval } = (await clerk.do('crm:send', { to: 'a', text: 'b' })).body;
    const statuses = () =>
      Promise.all([clerk, child, reader].map(async (session) => (await read(session)).status));
    expect((await it.bob.post('/v1/pause', { agent: 'clerk' })).status).toBe(403);

    await it.alice.post('/v1/pause', { agent: 'clerk' });
    expect(await statuses()).toEqual([403, 403, 200]);
    expect((await it.approve(it.alice, approval)).status).toBe(409);
    expect((await it.alice.get('/v1/agents')).body.items).toContainEqual(
      expect.objectContaining({ name: 'clerk', paused: true }),
    );
    await it.alice.post('/v1/resume', { agent: 'clerk' });
    await it.alice.post('/v1/pause');
    expect(await statuses()).toEqual([403, 403, 403]);
    expect((await read(await it.sam.spawn('clerk'))).status).toBe(200);
    await it.alice.post('/v1/resume');
    expect(await statuses()).toEqual([200, 200, 200]);
  });

  test('under load, no call runs on a charter that a stricter one has replaced', async () => {
    const clerk = await it.system.spawn('clerk');
    let acknowledged = false;
    const late: string[] = [];
    const callers = Array.from({ length: 8 }, async () => {
      while (late.length < 20) {
        const after = acknowledged;
        const state = await stateOf(clerk, 'crm:order', { order: 1 });
        if (after) late.push(state);
      }
    });
    await eventually(() => it.crm.calls.length > 20);
    await it.change({ clerk: CLERK.slice(1) });
    acknowledged = true;
    await Promise.all(callers);
    expect(new Set(late)).toEqual(new Set(['denied']));

    const events = await it.events();
    const afterwards = events.slice(events.findLastIndex(({ type }) => type === 'charter.applied'));
    const ids = (type) => afterwards.filter((event) => event.type === type).map(({ facts }) => facts.id);
    expect(ids('action.voided')).toEqual(expect.arrayContaining(ids('action.authorised')));
  });

  test('a revoked token stops working, and so do the sessions that it started', async () => {
    const { id, token } = (await it.louis.post('/v1/tokens', { member: 'bob' })).body;
    const clerk = await it.system.as(token).spawn('clerk');
    expect((await read(clerk)).status).toBe(200);
    expect((await it.alice.delete(`/v1/tokens/${id}`)).status).toBe(403);
    await it.louis.delete(`/v1/tokens/${id}`);
    expect([(await it.system.as(token).get('/v1/status')).status, (await read(clerk)).status]).toEqual([
      401, 401,
    ]);
    expect((await it.louis.get('/v1/tokens')).body.items.map((one) => one.id)).not.toContain(id);
  });

  test('a member who is removed and added again gets neither token nor session back', async () => {
    const members = 'dora: { tier: manager }';
    await it.change({ members });
    const dora = await it.system.member('dora');
    const clerk = await dora.spawn('clerk');
    await it.change({});
    await it.change({ members });
    expect([(await dora.get('/v1/status')).status, (await read(clerk)).status]).toEqual([401, 401]);
  });
});

describe('guarantee 7: identity comes from the credential', () => {
  test.each(['actor', 'principal'])('a body that carries %s is refused', async (field) => {
    const clerk = await it.system.spawn('clerk');
    const { status, body } = await clerk.post('/v1/actions', {
      action: 'crm:order',
      args: { order: 1 },
      [field]: 'member:louis',
    });
    expect([status, body.detail]).toEqual([400, expect.stringContaining('Identity comes from the token')]);
    expect(it.sent()).toEqual([]);
  });

  test('missing, made-up and altered tokens are refused', async () => {
    const clerk = await it.system.spawn('clerk');
    for (const token of [undefined, 'chm_nonsense', `${clerk.token}x`, 'chs_nosuchroot.abc']) {
      const { status, headers } = await read(it.system.as(token));
      expect([status, headers['content-type']]).toEqual([
        401,
        expect.stringContaining('application/problem+json'),
      ]);
    }
  });

  test('workspaces cannot see each other', async () => {
    const clerk = await it.system.spawn('clerk');
    const { id, approval } = (await clerk.do('crm:send', { to: 'a', text: 'b' })).body;
    const { sam } = it;
    const guesses = [
      sam.get(`/v1/actions/${id}`),
      sam.get(`/v1/why/${id}`),
      sam.get(`/v1/why/${clerk.id}`),
      sam.get(`/v1/queue/${approval}`),
      it.approve(sam, approval),
      sam.post(`/v1/actions/${id}/resolve`, { done: true }),
      sam.delete(`/v1/sessions/${clerk.id}`),
    ];
    expect(new Set((await Promise.all(guesses)).map(({ status }) => status))).toEqual(new Set([404]));
    expect((await sam.get(`/v1/actions?session=${clerk.id}`)).body.items).toEqual([]);
    expect((await sam.get('/v1/queue?all=true')).body.items).toEqual([]);
    expect((await sam.get('/v1/queue', { 'charter-workspace': 'sales' })).status).toBe(403);
    expect((await clerk.get('/v1/status', { 'charter-workspace': 'support' })).status).toBe(403);
    expect((await sam.get('/v1/charter')).status).toBe(403);
  });

  test("a session sees its descendants' actions, and nobody else's", async () => {
    const parent = await it.system.spawn('reader');
    const child = await parent.spawn('helper', { permissions: ['crm:read:orders/*'] });
    const [ofParent, ofChild] = [(await read(parent)).body.id, (await read(child)).body.id];
    expect((await parent.get(`/v1/actions/${ofChild}`)).status).toBe(200);
    expect((await child.get(`/v1/actions/${ofParent}`)).status).toBe(404);
    expect((await (await it.system.spawn('reader')).get(`/v1/why/${ofChild}`)).status).toBe(404);
  });

  test('a maker spawns only what names them, and an auditor nothing', async () => {
    const spawn = async (who, agent) => (await who.post('/v1/sessions', { agent, task: 't' })).status;
    expect([
      await spawn(it.bob, 'clerk'),
      await spawn(it.bob, 'writer'),
      await spawn(it.carol, 'clerk'),
      await spawn(it.louis, 'nobody'),
    ]).toEqual([200, 403, 403, 404]);
  });
});

describe('the charter', () => {
  test('only an executive applies one or creates tokens', async () => {
    const files = { 'charter.yaml': shop(it.crm.url, { top: '# changed' }) };
    for (const who of [it.alice, it.bob, await it.system.spawn('writer')]) {
      expect((await who.post('/v1/charter', { files })).status).toBe(403);
      expect((await who.post('/v1/tokens', { member: 'louis' })).status).toBe(403);
    }
  });

  test('each change is a version, with its hash and commit, that can be pulled', async () => {
    const files = { 'charter.yaml': shop(it.crm.url, { top: '# changed' }) };
    const first = (await it.louis.post('/v1/charter', { files, commit: 'abc123' })).body;
    expect(first).toMatchObject({ changed: true, commit: 'abc123', by: 'member:louis' });
    expect((await it.louis.post('/v1/charter', { files })).body).toEqual({ ...first, changed: false });
    expect((await it.change({})).hash).not.toBe(first.hash);
    expect((await it.carol.get(`/v1/charter?version=${first.version}`)).body.files).toEqual(files);
    expect((await it.carol.get('/v1/charter/versions')).body.items[1].hash).toBe(first.hash);
  });

  test('a faulty one is refused with its line', async () => {
    const { status, body } = await it.system.apply(
      shop(it.crm.url, { clerk: ['{ allow: "crm:raed:orders/*" }'] }),
    );
    expect([status, body.detail]).toEqual([400, expect.stringMatching(/charter\.yaml:\d+[^]*read/)]);
  });

  test('one that would lock every executive out is refused', async () => {
    const { status, body } = await it.system.apply(shop(it.crm.url).replace('louis:', 'lewis:'));
    expect([status, body.detail]).toEqual([409, expect.stringContaining('no executive with a token')]);
  });
});
