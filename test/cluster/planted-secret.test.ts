import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { freePort } from '../../infra/local/processes.mjs';
import { overHttp, TRIAL_SERVER } from '../support/mcp.ts';
import { eventually, startSystem, startUpstream } from '../support/system.ts';

const MARK = 'Plant3dS3cret';
const SECRET = `sk/${MARK}+7f=`;
const LEASED = `leased-${MARK}-token`;

/** Each quotes the request, and so the credential, wherever it can. */
const FAULTS = {
  echo: (seen) => ({ body: { seen, [seen]: true } }),
  refused: (seen) => ({ status: 400, body: { message: seen } }),
  unauthorised: (seen) => ({ status: 401, headers: { 'www-authenticate': seen }, body: seen }),
  limited: (seen) => ({ status: 429, headers: { 'retry-after': seen }, body: seen }),
  broken: (seen) => ({ status: 500, body: `<h1>${seen}</h1>` }),
  moved: (seen, { socket }) => ({
    status: 302,
    headers: { location: `https://127.0.0.1:${socket.localPort}/?from=${encodeURIComponent(seen)}` },
  }),
  malformed: (seen) => ({ headers: { 'content-type': 'application/json' }, body: `{"seen": ${seen}` }),
  binary: (seen, response) =>
    void response
      .writeHead(200, { 'content-type': 'application/octet-stream' })
      .end(Buffer.concat([Buffer.of(255, 0), Buffer.from(seen)])),
  garbled: (seen, response) => void response.socket.end(`${seen}\r\n\r\n`),
  cut: (seen, response) =>
    void response.writeHead(200, { 'content-length': 9_999 }).write(seen, () => response.destroy()),
  reset: (_, response) => void response.destroy(),
  silent: () => new Promise(() => {}),
};

/** The text, and whatever any run of Base64 in it decodes to. */
function uncovered(value) {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  const runs = text.match(/[\w+/-]{20,}/g) ?? [];
  return [
    text,
    ...runs.flatMap((run) => [0, 1, 2, 3].map((at) => Buffer.from(run.slice(at), 'base64').toString())),
  ];
}

test('guarantee 8: a planted secret is in no reply, event, trace or log line, however an upstream fails', async () => {
  const collector = await startUpstream(() => ({ body: {} }));
  const upstream = await startUpstream(({ url, headers }, response) => {
    if (url === '/token') return { body: { access_token: LEASED, expires_in: 3600 } };
    const seen = [url, headers.authorization, headers['x-key']].join(' ');
    return FAULTS[url.split(/[/?]/)[1]](seen, response);
  });

  const http = (more) => ({
    ...{ kind: 'http', url: upstream.url, secret: 'planted', timeout: '500ms', ...more },
    actions: { read: { request: 'GET /{fault}' }, write: { request: 'POST /{fault}' } },
  });
  const oauth = (path) => ({
    auth: { type: 'oauth', token_url: `${upstream.url}/${path}`, client_id: 'us' },
  });
  const apis = {
    bearer: http({}),
    header: http({ auth: { type: 'header', name: 'X-Key' } }),
    query: http({ auth: { type: 'query', name: 'key' } }),
    basic: http({ auth: { type: 'basic', user: 'us' } }),
    oauth: http(oauth('token')),
  };
  const at = (kind, fault) => ({ kind, url: `${upstream.url}/${fault}`, secret: 'planted' });
  const stdio = (command) => ({ kind: 'mcp', command, env: { KEY: { secret: 'planted' } } });
  const others = [
    [
      'absent:write',
      http({ url: `http://127.0.0.1:${await freePort()}`, auth: { type: 'query', name: 'key' } }),
      { fault: 'x' },
    ],
    ['issuer:write', http(oauth('refused')), { fault: 'echo' }],
    ['github:merge', at('github', 'refused'), { repo: 'a/b', pr: 1 }],
    ['slack:read-channel', at('slack', 'echo'), { channel: 'general' }],
    ['stripe:refund', at('stripe', 'broken'), { charge: 'ch_1' }],
    ['remote:any', at('mcp', 'broken')],
    ['muddled:any', at('mcp', 'malformed')],
    ['dying:any', stdio([process.execPath, '-e', 'console.log(process.env.KEY); throw process.env.KEY'])],
    ['trial:about', stdio(TRIAL_SERVER)],
  ];
  const integrations = {
    ...apis,
    ...Object.fromEntries(others.map(([action, config]) => [action.split(':')[0], config])),
  };
  const permissions = Object.keys(integrations).map((name) => ({ allow: `${name}:*:*`, mode: 'auto' }));
  const system = await startSystem({
    topology: 'embedded',
    charter: JSON.stringify({
      ...{ org: 'acme', members: { louis: { tier: 'executive' } }, integrations },
      workspaces: { main: { agents: { clerk: { permissions } } } },
    }),
    env: {
      CHARTER_SECRET_PLANTED: SECRET,
      CHARTER_LOG_LEVEL: 'trace',
      OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
      OTEL_BSP_SCHEDULE_DELAY: '100',
    },
  });
  const [owner, clerk] = [system.as(system.owner), await system.spawn('clerk')];

  const calls = Object.keys(apis).flatMap((name) =>
    Object.keys(FAULTS).flatMap((fault) => ['read', 'write'].map((verb) => [`${name}:${verb}`, { fault }])),
  );
  calls.push(...others.map(([action, , args]) => [action, args]), [
    'bearer:write',
    { fault: 'echo', SECRET },
  ]);
  const replies = await Promise.all(calls.map(([action, args]) => clerk.do(action, args)));
  expect(new Set(replies.map(({ body }) => body.state ?? body.code))).toEqual(
    new Set(['done', 'failed', 'unknown', 'upstream', 'invalid']),
  );

  const client = await overHttp('2026-07-28', clerk);
  const tools = [await client.listTools()];
  for (const name of ['trial__about', 'remote__any', 'query__read'])
    tools.push(
      await client.callTool({ name, arguments: name === 'query__read' ? { fault: 'refused' } : {} }),
    );
  await client.close();
  const last = (await clerk.do('bearer:read', { fault: 'echo' })).body.id;
  const views = await Promise.all(
    ['actions?limit=1000', 'queue', 'integrations', 'catalogue', `why/${last}`].map((path) =>
      owner.get(`/v1/${path}`),
    ),
  );
  const details = await Promise.all(views[0].body.items.map(({ id }) => owner.get(`/v1/actions/${id}`)));
  expect((await system.cli(['audit', 'export', 'log.jsonl'])).code).toBe(0);
  const events = readFileSync(join(system.home, 'log.jsonl'), 'utf8');
  await eventually(() => JSON.stringify(collector.calls).includes(last));

  expect(JSON.stringify(upstream.calls)).toContain(SECRET);
  expect(events).toContain('<h1>/broken');
  const places = { replies, tools, views, details, events, traces: collector.calls, logs: system.logs() };
  for (const [place, value] of Object.entries(places)) {
    const leaks = uncovered(value).flatMap((text) => text.match(new RegExp(`.{0,80}${MARK}`, 'g')) ?? []);
    expect({ place, leaks }).toEqual({ place, leaks: [] });
  }
  await system.stop();
  await Promise.all([upstream.stop(), collector.stop()]);
});
