// One call of each verb and route, with inputs of a given size.
import { createHmac } from 'node:crypto';
import { echoCharter } from './echo.mjs';

export const SECRET = 'a-benchmark-webhook-secret';
export const SMALL = { actions: 5, heuristics: 5, argument: 100, webhook: 1_000, text: 40 };
export const LARGE = { actions: 5_000, heuristics: 1_000, argument: 1e6, webhook: 2e7, text: 1_000 };

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const words = (length) => times(length / 8, (at) => `w${String(at % 9_973).padStart(6, '0')}`).join(' ');

/** `edition` makes a version that differs from the last. Nothing is ever sent to the `crm` integration. */
export function filesOf(size, edition = 0) {
  const rules = ['memory:*:project/*', 'crm:*:*', 'harness:use:*'].map((allow) => ({ allow, mode: 'auto' }));
  const charter = JSON.parse(echoCharter([...rules, { deny: `harness:use:Edition${edition}` }]));
  const actions = times(size.actions, (at) => [
    `read-${at}`,
    { description: `Read the ledger of region ${at}`, request: `GET /regions/${at}/{id}` },
  ]);
  charter.members.guest = { tier: 'maker' };
  charter.integrations.crm = {
    kind: 'http',
    url: 'http://127.0.0.1:9',
    actions: Object.fromEntries(actions),
  };
  const { main } = charter.workspaces;
  main.agents.asker = { permissions: [{ allow: 'echo:call:echo', mode: 'approve' }] };
  main.sources = { github: { kind: 'github', secret: 'hook' } };
  main.triggers = { follow: { on: 'github.issues', task: 'Follow up', authority: { execution: 'act' } } };
  const heuristics = times(
    size.heuristics,
    (at) =>
      `- **Region ${at}.** When region ${at} is named, always get approval, because it is under audit.\n` +
      `  - match: \`has(args.region) && args.region == ${at}\`\n  - effect: approve\n`,
  );
  return {
    'charter.yaml': JSON.stringify(charter),
    'HEURISTICS.md': `# Heuristics\n\n${heuristics.join('')}`,
  };
}

/** Every route in the server's own OpenAPI document. */
export async function routesOf(owner) {
  const { paths } = (await owner.get('/openapi.json')).body;
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace(/\{\w+\}/, 'ID')}`),
  );
}

/** Gives the milliseconds of each route, by its method and path. */
export async function tour(owner, size, edition) {
  const taken = {};
  const call = async (client, route, body, { id = '', headers, name = route } = {}) => {
    const [method, path] = route.replace('ID', encodeURIComponent(id)).split(' ');
    const began = performance.now();
    const reply = await client.send(method, path, body, headers);
    taken[name] = performance.now() - began;
    if (reply.status >= 300) throw new Error(`${route} answered ${JSON.stringify(reply.body).slice(0, 500)}`);
    return reply.body;
  };
  const text = `${words(size.text)} ${edition}`;
  const args = { message: words(size.argument) };
  const files = filesOf(size, edition);

  await call(owner, 'POST /v1/plans', { files });
  await call(owner, 'POST /v1/charter', { files });
  const [agent, asker] = [await owner.spawn('caller'), await owner.spawn('asker')];
  const action = await call(agent, 'POST /v1/actions', { action: 'echo:echo', args });
  for (const route of ['actions/ID', 'actions/ID/receipt', 'why/ID', 'impact/ID'])
    await call(owner, `GET /v1/${route}`, undefined, action);
  const mcp = (method, params) =>
    call(
      agent,
      'POST /mcp',
      { jsonrpc: '2.0', id: 1, method, params },
      { headers: { accept: 'application/json, text/event-stream' }, name: `POST /mcp ${method}` },
    );
  await mcp('tools/list', {});
  await mcp('tools/call', { name: 'echo__echo', arguments: args });
  await call(agent, 'POST /v1/can', { permission: 'crm:call:read-1', args });
  await call(agent, 'POST /v1/find', { intent: `read a ledger ${text}`.slice(0, 1_000) });
  await call(agent, 'POST /v1/screenings', {
    tool: 'Note',
    input: args,
    needs: [{ verb: 'use', target: ['Note'] }],
  });
  await call(agent, 'GET /v1/prompt');
  await call(agent, 'GET /v1/permissions');

  for (const verdict of ['approve', 'reject']) {
    const { approval: id } = (await asker.do('echo:echo', args)).body;
    await call(owner, 'GET /v1/queue/ID', undefined, { id });
    await call(owner, `POST /v1/queue/ID/${verdict}`, {}, { id });
  }
  await call(asker, 'POST /v1/requests', { permission: 'crm:call:read-1', reason: text });

  const memory = await call(agent, 'POST /v1/memories', { content: text, scope: 'project/bench' });
  await call(agent, 'POST /v1/recall', { query: text.slice(0, 1_000) });
  await call(owner, 'GET /v1/memories/ID', undefined, memory);
  await call(
    agent,
    'POST /v1/memories/ID/trials',
    { worked: true },
    {
      id: (await agent.post('/v1/memories', { content: text, scope: 'project/bench', type: 'procedure' }))
        .body.id,
    },
  );
  await call(owner, 'PUT /v1/memories/ID', { confidence: 0.5 }, memory);
  await call(owner, 'DELETE /v1/memories/ID', undefined, memory);

  await call(agent, 'POST /v1/records', {
    kind: 'decision',
    statement: text,
    expect: 'It holds',
    review: '14d',
  });
  await call(agent, 'GET /v1/questions/ID', undefined, await call(agent, 'POST /v1/questions', { text }));
  await call(agent, 'POST /v1/concerns', { text });
  await call(
    owner,
    'POST /v1/work/ID/priority',
    { priority: 2 },
    await call(agent, 'POST /v1/work', { task: text }),
  );
  await call(owner, 'POST /v1/outcomes', { about: action.id, ok: true });
  await call(owner, 'POST /v1/backtests', { match: 'has(args.region)' });

  const delivery = JSON.stringify({ action: 'opened', edition, issue: { body: words(size.webhook) } });
  const headers = {
    'x-github-event': 'issues',
    'x-github-delivery': `${edition}`,
    'x-hub-signature-256': `sha256=${createHmac('sha256', SECRET).update(delivery).digest('hex')}`,
  };
  await call(owner, 'POST /hooks/main/github', delivery, { headers });
  await call(owner, 'GET /v1/signals/ID', undefined, (await owner.get('/v1/signals?limit=1')).body.items[0]);

  await call(
    owner,
    'DELETE /v1/tokens/ID',
    undefined,
    await call(owner, 'POST /v1/tokens', { member: 'guest' }),
  );
  await call(owner, 'PUT /v1/secrets/ID', { value: `spare-secret-${edition}` }, { id: 'spare' });
  await call(owner, 'DELETE /v1/secrets/ID', undefined, { id: 'spare' });
  await call(owner, 'POST /v1/pause', { agent: 'asker' });
  await call(owner, 'POST /v1/resume', { agent: 'asker' });
  await call(owner, 'POST /v1/console', {});
  await call(owner, 'POST /v1/rounds', {});
  const spare = await call(owner, 'POST /v1/sessions', { agent: 'caller', task: text });
  await call(owner, 'DELETE /v1/sessions/ID', undefined, spare);
  await call(owner, 'POST /v1/erasures', { id: spare.id });
  for (const route of await listsOf(owner)) await call(owner, route);
  return taken;
}

/** The routes that a member can GET without naming anything. */
export async function listsOf(owner) {
  return (await routesOf(owner)).filter((route) => /^GET (?!.*(ID|permissions|prompt))/.test(route));
}
