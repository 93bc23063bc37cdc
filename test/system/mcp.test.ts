import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { CHECKOUT } from '../../infra/local/charter.mjs';
import { ERAS, overHttp, overStdio, TRIAL_SERVER } from '../support/mcp.ts';
import { eventually, startSystem, startUpstream, succeeded } from '../support/system.ts';

const EVERYTHING = [process.execPath, join(CHECKOUT, 'node_modules/.bin/mcp-server-everything'), 'stdio'];
const MANY = Object.fromEntries(
  Array.from({ length: 81 }, (_, at) => [`page${at}`, { request: `GET /${at}` }]),
);
const [, NEW] = ERAS;

const charter = (url) => `
org: acme
members: { louis: { tier: executive } }
integrations:
  all: { kind: mcp, command: ${JSON.stringify(EVERYTHING)} }
  hub:
    kind: mcp
    command: ${JSON.stringify(TRIAL_SERVER)}
    env: { HUB_KEY: { secret: hub-key } }
    actions:
      get_pr: { permission: "read:pulls/{pr}" }
      merge:
        permission: "merge:pulls/{pr}"
        precondition: { action: get_pr, args: { pr: "{pr}" }, pick: head.sha }
  crm:
    kind: http
    url: ${url}
    secret: crm-token
    actions:
      order: { request: "GET /orders/{order}", permission: "read:orders/{order}" }
      refund: { request: "POST /orders/{order}/refunds", permission: "refund:orders/{order}" }
      note: { request: "POST /orders/{order}/notes", permission: "note:orders/{order}" }
      erase: { request: "DELETE /orders/{order}", permission: "erase:orders/{order}" }
  wide: { kind: http, url: "${url}", actions: ${JSON.stringify(MANY)} }
workspaces:
  main:
    agents:
      librarian: { permissions: [{ allow: "wide:call:*", mode: auto }] }
      clerk:
        permissions:
          - { allow: "crm:read:orders/*", mode: auto, delegatable: true }
          - { allow: "crm:refund:orders/*", mode: approve }
          - { allow: "crm:note:orders/*", mode: auto }
          - { allow: "all:call:*", mode: auto }
          - { allow: "hub:call:*", mode: auto }
          - { allow: "hub:merge:pulls/*", mode: approve }
          - { allow: "harness:run:deploy", mode: approve }
`;

let system, crm, owner, everything;
const clients = [];
const kept = async (connecting) => (clients.push(await connecting), clients.at(-1));
const call = (client, name, args = {}) => client.callTool({ name, arguments: args });
const data = async (...given) => (await call(...given)).structuredContent;
const names = async (client) => (await client.listTools()).tools.map(({ name }) => name);
const approve = async (id) => succeeded(await owner.post(`/v1/queue/${id}/approve`));
const clerk = async (query?) => kept(overHttp(NEW, await system.spawn('clerk'), query));
const refunds = (order) => crm.calls.filter(({ url }) => url === `/orders/${order}/refunds`);

beforeAll(async () => {
  crm = await startUpstream(({ url }) => ({ body: { url } }));
  const env = { CHARTER_SECRET_CRM_TOKEN: 'crm-5f1c9e07', CHARTER_SECRET_HUB_KEY: 'hub-8a2d4b63' };
  system = await startSystem({
    charter: { 'charter.yaml': charter(crm.url), 'agents/clerk/SOUL.md': 'You keep the books.' },
    env,
  });
  owner = system.as(system.owner);
});
afterAll(() => Promise.all([crm.stop(), ...clients.map((client) => client.close())]));

describe.each(ERAS)('the official %s client', (era) => {
  const doors = {
    HTTP: async () => overHttp(era, await system.spawn('clerk')),
    stdio: () =>
      overStdio(era, ['charter', 'mcp', '--agent', 'clerk'], {
        ...{ HOME: system.home, PATH: system.env.PATH, NODE_COMPILE_CACHE: system.env.NODE_COMPILE_CACHE },
        ...{ CHARTER_URL: system.url, CHARTER_TOKEN: system.owner },
      }),
  };

  test.each(Object.keys(doors))('completes read, ask, approve and result over %s', async (door) => {
    const client = await kept(doors[door]());
    const order = `${era}-${door}`;
    expect(client.getInstructions()).toMatch(/Charter judges each action.*You keep the books/s);
    const offered = await names(client);
    expect(offered).toEqual(
      expect.arrayContaining([
        'status',
        'can',
        'do',
        'wait',
        'request',
        'spawn',
        'crm__order',
        'crm__refund',
      ]),
    );
    expect(offered.filter((name) => /erase|approve|resolve/.test(name))).toEqual([]);

    expect(await data(client, 'crm__order', { order })).toMatchObject({
      state: 'done',
      result: { url: `/orders/${order}` },
    });
    const asked = await data(client, 'crm__refund', { order, amount: 5 });
    expect(asked).toMatchObject({ state: 'pending', explanation: expect.stringContaining(asked.id) });
    expect((await data(client, 'crm__refund', { amount: 5, order })).id).toBe(asked.id);
    expect(refunds(order)).toEqual([]);

    await approve(asked.approval);
    expect(await data(client, 'wait', { id: asked.id })).toMatchObject({
      state: 'done',
      result: { url: `/orders/${order}/refunds` },
    });
    expect(refunds(order)).toMatchObject([{ body: { amount: 5 } }]);
    expect(await call(client, 'crm__erase', { order })).toMatchObject({
      isError: true,
      structuredContent: { state: 'denied' },
    });
  });

  test("gets the same results from server-everything's tools as it does directly", async () => {
    const [direct, through] = await Promise.all([
      (everything ??= kept(overStdio(ERAS[0], EVERYTHING))),
      kept(overHttp(era, await system.spawn('clerk'))),
    ]);
    const offered = (await through.listTools()).tools;
    for (const { name, description, inputSchema } of (await direct.listTools()).tools)
      expect(offered.find((tool) => tool.name === `all__${name}`)).toMatchObject({
        description,
        inputSchema,
      });
    for (const [name, args] of Object.entries({
      echo: { message: 'héllo\n"' },
      'get-sum': { a: 1, b: 2.5 },
      'get-tiny-image': {},
      'get-structured-content': { location: 'Chicago' },
      'get-annotated-message': { messageType: 'error', includeImage: true },
      'get-resource-links': { count: 2 },
      'trigger-long-running-operation': { duration: 0.01, steps: 1 },
    })) {
      const { _meta, ...result } = await call(through, `all__${name}`, args);
      expect(result).toEqual(await call(direct, name, args));
      expect(result.isError).toBeUndefined();
    }
  });
});

describe('the door', () => {
  test('can offer the verbs alone, and a child is used by its handle, never its token', async () => {
    const client = await clerk('?tools=verbs');
    expect((await names(client)).filter((name) => name.includes('__'))).toEqual([]);
    const child = await call(client, 'spawn', {
      agent: 'clerk',
      task: 'Look',
      permissions: ['crm:read:orders/1'],
    });
    expect(JSON.stringify(child)).not.toContain('chs_');
    const as = child.structuredContent.id;
    const read = (order) => data(client, 'do', { as, action: 'crm:order', args: { order } });
    expect([(await read('1')).state, (await read('2')).state]).toEqual(['done', 'denied']);

    const stranger = await system.spawn('clerk');
    expect((await call(client, 'status', { as: stranger.id })).isError).toBe(true);
  });

  test('gives a retry the result whose reply was never delivered, once', async () => {
    const session = await system.spawn('clerk');
    const { respond } = crm;
    const [arrived, release] = [Promise.withResolvers(), Promise.withResolvers()];
    crm.respond = () => (arrived.resolve(), release.promise);
    const first = await overHttp(NEW, session);
    const lost = call(first, 'crm__note', { order: 'lost' }).catch(() => 'lost');
    await arrived.promise;
    await first.close();
    expect(await lost).toBe('lost');
    const second = await kept(overHttp(NEW, session));
    const [{ id }] = (await session.get('/v1/actions')).body.items;
    crm.respond = respond;
    release.resolve();
    await eventually(async () => (await session.get('/v1/actions?state=done')).body.items.length === 1);

    expect(await data(second, 'crm__note', { order: 'lost' })).toMatchObject({ id, state: 'done' });
    expect(crm.calls.filter(({ url }) => url === '/orders/lost/notes')).toHaveLength(1);
    expect((await data(second, 'crm__note', { order: 'lost' })).id).not.toBe(id);
  });

  test('offers only the verbs for a large catalogue, unless asked for all', async () => {
    const session = await system.spawn('librarian');
    const actions = async (query?) =>
      (await names(await kept(overHttp(NEW, session, query)))).filter((name) => name.includes('__'));
    expect(await actions()).toEqual([]);
    expect(await actions('?tools=all')).toHaveLength(81);
  });

  test('names bad arguments and unknown tools', async () => {
    const client = await clerk();
    expect(await call(client, 'crm__order')).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('order') }],
    });
    await expect(call(client, 'crm__ordr')).rejects.toThrow('Did you mean "order"?');
    await expect(call(client, 'nothing')).rejects.toThrow('no tool named nothing');
  });

  test("is shut to members, strangers, ended sessions and other sites' pages", async () => {
    const session = await system.spawn('clerk');
    const params = { name: 'crm__order', arguments: { order: '1' } };
    const knock = async (who, headers?) => {
      const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
      return (await who.post('/mcp', message, { accept: 'application/json, text/event-stream', ...headers }))
        .status;
    };
    expect(await knock(session)).toBe(200);
    expect(await knock(session, { origin: 'https://elsewhere.test' })).toBe(403);
    await owner.delete(`/v1/sessions/${session.id}`);
    expect([await knock(owner), await knock(system.as()), await knock(session)]).toEqual([403, 401, 401]);
  });

  test("of a harness's retries that race for one approval, one is allowed", async () => {
    const session = await system.spawn('clerk');
    const screen = async () =>
      (await session.post('/v1/screenings', { tool: 'Bash', needs: [{ verb: 'run', target: ['deploy'] }] }))
        .body;
    await approve((await screen()).approval);
    const states = (await Promise.all([screen(), screen(), screen(), screen()])).map(({ state }) => state);
    expect(states.sort()).toEqual(['done', 'pending', 'pending', 'pending']);
  });
});

describe('an MCP upstream', () => {
  test('has isError passed on intact, and recorded as failed', async () => {
    const session = await system.spawn('clerk');
    expect(await call(await kept(overHttp(NEW, session)), 'hub__refuse')).toMatchObject({
      isError: true,
      content: [{ type: 'text', text: '"no"' }],
    });
    expect((await session.get('/v1/actions')).body.items).toMatchObject([
      { action: 'hub:refuse', state: 'failed' },
    ]);
  });

  test('receives its own secrets only, and is started again when it dies', async () => {
    const session = await system.spawn('clerk');
    const about = async () => JSON.parse(succeeded(await session.do('hub:about')).result.content[0].text);
    const { pid, env } = await about();
    expect(Object.keys(env).filter((name) => /CHARTER|KEY|TOKEN|XDG/.test(name))).toEqual(['HUB_KEY']);
    expect((await session.do('hub:crash')).body.state).toBe('unknown');
    expect((await about()).pid).not.toBe(pid);
  });

  test('runs an approved call only while its precondition holds', async () => {
    const session = await system.spawn('clerk');
    const merge = async (meanwhile?) => {
      const { id, approval } = (await session.do('hub:merge', { pr: 7 })).body;
      await meanwhile?.();
      await approve(approval);
      return (await session.get(`/v1/actions/${id}?wait=30`)).body;
    };
    const stale = await merge(() => session.do('hub:push', { sha: 'b2' }));
    expect(stale).toMatchObject({ state: 'stale', reason: expect.stringContaining('head.sha') });
    expect(stale.result).toBeUndefined();
    expect(await merge()).toMatchObject({ state: 'done', result: { content: [{ text: '"merged"' }] } });
  });

  test('gains nothing by redefining a tool until a person has seen the change', async () => {
    const client = await clerk();
    await call(client, 'hub__redefine');
    await eventually(async () => !(await names(client)).includes('hub__about'));
    expect(await data(client, 'hub__about')).toMatchObject({
      state: 'denied',
      reason: expect.stringContaining('redefined'),
    });
    const item = (await owner.get('/v1/queue')).body.items.find(({ summary }) =>
      summary.includes('redefined about'),
    );
    expect(JSON.stringify((await owner.get(`/v1/queue/${item.id}`)).body)).toContain(
      'Now does something else',
    );

    await approve(item.id);
    expect(await names(client)).toContain('hub__about');
    expect((await call(client, 'hub__about')).isError).toBeUndefined();
  });
});
