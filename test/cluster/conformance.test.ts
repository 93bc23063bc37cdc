import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { request } from 'undici';
import { CHECKOUT } from '../../infra/local/charter.mjs';
import { startSystem, startUpstream } from '../support/system.ts';

/** The rest of the suite is about what Charter does not offer: resources, logging, sampling, streams, its own prompts. */
const OFFERED = [
  ...[
    'server-initialize',
    'ping',
    'tools-list',
    'prompts-list',
    'json-schema-2020-12',
    'dns-rebinding-protection',
  ],
  ...['simple-text', 'image', 'audio', 'embedded-resource', 'mixed-content', 'error'].map(
    (kind) => `tools-call-${kind}`,
  ),
];

const charter = JSON.stringify({
  org: 'acme',
  members: { louis: { tier: 'executive' } },
  integrations: {
    suite: { kind: 'mcp', command: [process.execPath, join(CHECKOUT, 'test/cluster/conformance-tools.mjs')] },
  },
  workspaces: { main: { agents: { tester: { permissions: [{ allow: 'suite:call:*', mode: 'auto' }] } } } },
});

test('the MCP conformance suite passes for what we offer', async () => {
  const system = await startSystem({ topology: 'embedded', charter });
  const tester = await system.spawn('tester');

  // The suite can send no token, and calls its tools by fixed names, so this adds the token and their prefix.
  const relay = await startUpstream(async ({ method, headers, body }) => {
    const { 'content-length': _, connection, ...passed } = headers;
    if (body?.method === 'tools/call') body.params.name = `suite__${body.params.name}`;
    const reply = await request(`${system.url}/mcp`, {
      method,
      headers: { ...passed, authorization: `Bearer ${tester.token}` },
      body: JSON.stringify(body),
    });
    return {
      status: reply.statusCode,
      headers: { 'content-type': reply.headers['content-type'] ?? 'text/plain' },
      body: (await text(reply.body)).replaceAll('"name":"suite__', '"name":"'),
    };
  });
  const suite = [
    join(CHECKOUT, 'node_modules/.bin/conformance'),
    'server',
    '--url',
    `${relay.url}/mcp`,
    '--suite',
    'all',
  ];
  const report = await new Promise((resolve) =>
    execFile(process.execPath, suite, { cwd: system.home }, (_, stdout) => resolve(stdout)),
  );
  await relay.stop();

  for (const scenario of OFFERED)
    expect(report).toMatch(new RegExp(`✓ ${scenario}: [1-9]\\d* passed, 0 failed`));
  // The suite takes any text for a pass, even a refusal, so see that its calls really ran.
  const states = (await tester.get('/v1/actions')).body.items.map(({ state }) => state);
  expect(states.sort()).toEqual([...Array(5).fill('done'), 'failed']);
});
