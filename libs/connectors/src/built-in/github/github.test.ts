import { generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { afterEach, describe, expect, test } from '@jest/globals';
import { attempt, closedAfterTest, connect, run } from '../../../testing/harness.ts';
import { newSha, startGitHub } from '../../../testing/index.ts';
import { argumentChecker } from '../../arguments.ts';
import { importOpenApi } from '../../definitions/openapi.ts';

const DESCRIPTION = readFileSync('node_modules/@octokit/openapi/generated/api.github.com.json', 'utf8');
const operations = Object.values(importOpenApi('github.json', DESCRIPTION).actions).map(
  ({ request, input }) => {
    const named = request.replace(
      /\{(\+?)([^}]+)\}/g,
      (_, plus, name) => `(?<${name.replace(/-/g, '_')}>${plus ? '.' : '[^/]'}+)`,
    );
    return { route: new RegExp(`^${named}$`), check: argumentChecker(input) };
  },
);
const PR = { repo: 'acme/api', pr: 456 };
let server;

async function setUp(pull = {}, config = {}, options = {}, secret = undefined) {
  server = closedAfterTest(await startGitHub(options));
  const github = connect(
    'github',
    { kind: 'github', url: server.url, secret: 't', ...config },
    { t: secret ?? server.token },
  );
  return { github, pull: server.addPull('acme/api', 456, pull) };
}

// Every request of every test must be one that GitHub's published description allows.
afterEach(() => {
  for (const { method, path, query, body } of server.requests) {
    const line = `${method} ${path}`;
    const operation = operations.findLast(({ route }) => route.test(line));
    expect([line, Boolean(operation)]).toEqual([line, true]);
    operation.check({ ...operation.route.exec(line).groups, ...query, ...body });
  }
});

describe('reading', () => {
  test('read-pr gives every page of the diff, and the checks, under a lower-case permission', async () => {
    const files = Array.from({ length: 205 }, (_, at) => ({ filename: `src/${at}.ts`, patch: `+${at}` }));
    const { github, pull } = await setUp({
      files,
      checks: [{ name: 'ci', status: 'completed', conclusion: 'failure' }],
    });
    const call = await github.prepare('read-pr', { repo: 'ACME/Api', pr: '456' });
    expect(call).toMatchObject({ permission: 'github:read:acme/api/pulls/456', args: PR });
    expect((await call.send(attempt())).result).toMatchObject({
      head: { sha: pull.head },
      files,
      checks: [{ name: 'ci', state: 'failure' }],
    });
  });

  test("a denied file's diff is withheld, also when it is renamed", async () => {
    const { github } = await setUp({
      files: [
        { filename: 'README.md', patch: '+hello' },
        { filename: 'secrets/key.pem', patch: '+PRIVATE' },
        { filename: 'public.pem', previous_filename: 'secrets/old.pem', patch: '+PRIVATE' },
        { filename: 'secrets\\odd', patch: '+PRIVATE' },
      ],
    });
    const forbidden = async (asked) => asked.map((each) => each.startsWith('github:read:acme/api/secrets/'));
    const { result } = await run(github, 'read-pr', PR, { forbidden });
    expect(result.files.map(({ patch }) => patch)).toEqual(['+hello', undefined, undefined, undefined]);
    expect(JSON.stringify(result)).not.toContain('PRIVATE');
    const direct = await github.prepare('read-file', { repo: 'acme/api', path: 'secrets/key.pem' });
    expect(await forbidden([direct.permission])).toEqual([true]);
  });

  test('checks that cannot be read are reported, not shown as none', async () => {
    const { github } = await setUp();
    server.failNext(/check-runs/, { status: 403, body: { message: 'Not accessible' } });
    const { result } = await run(github, 'read-pr', PR);
    expect(result).not.toHaveProperty('checks');
    expect(result.checksUnavailable).toContain('Not accessible');
  });

  test('read-file decodes a file, and follows neither a link nor a renamed repository', async () => {
    const { github } = await setUp();
    server.files.set('acme/api/docs/A b.md', 'héllo');
    const read = () => run(github, 'read-file', { repo: 'acme/api', path: 'docs/A b.md', ref: 'topic' });
    expect(await read()).toMatchObject({ result: { content: 'héllo' } });
    server.failNext(/contents/, {
      body: { type: 'file', path: 'secrets/key', encoding: 'base64', content: 'eA==' },
    });
    expect(await read()).toEqual({ outcome: 'failed', reason: expect.stringContaining('link') });
    server.failNext(/contents/, { status: 301, headers: { location: '/repositories/9/contents/x' } });
    expect(await read()).toMatchObject({ outcome: 'failed' });
    expect(server.requests).toHaveLength(3);
  });

  test.each(['acme/..', 'acme/api/pulls', 'acme', 'acme/api.git'])(
    'the repository %s is refused',
    async (repo) => {
      const { github } = await setUp();
      await expect(github.prepare('read-pr', { repo, pr: 1 })).rejects.toMatchObject({ code: 'invalid' });
    },
  );
});

describe('writing', () => {
  test('a merge is bound to the head that was seen', async () => {
    const { github, pull } = await setUp();
    const { call, observed } = await (await github.prepare('merge', PR)).observe();
    expect([call.args.sha, observed]).toEqual([pull.head, { head: pull.head, base: 'main' }]);
    pull.head = newSha();
    expect((await call.observe()).observed).not.toEqual(observed);
    expect(await call.send(attempt({ observed }))).toMatchObject({
      outcome: 'failed',
      reason: expect.stringContaining('409'),
    });
    expect(pull.merged).toBe(false);
    expect(await run(github, 'merge', { ...PR, method: 'squash' })).toMatchObject({
      result: { merged: true },
    });
  });

  test('a review names its commit, and is not sent for an old one', async () => {
    const { github, pull } = await setUp();
    expect(await run(github, 'review', { ...PR, event: 'APPROVE', sha: newSha() })).toMatchObject({
      outcome: 'failed',
    });
    await run(github, 'review', { ...PR, event: 'APPROVE' });
    expect(server.requests.filter(({ body }) => body)).toMatchObject([
      { body: { event: 'APPROVE', commit_id: pull.head } },
    ]);
    await expect(github.prepare('review', PR)).rejects.toThrow('"body" is required');
  });

  test.each([
    ['merge', PR],
    ['review', { ...PR, body: 'Fine' }],
    ['comment', { ...PR, body: 'Hello' }],
    ['create-issue', { repo: 'acme/api', title: 'Bug', labels: 'bug' }],
  ])('an unknown %s is settled by reading back, and only if it happened', async (action, args) => {
    const { github } = await setUp();
    const prepared = await github.prepare(action, args);
    const call = (await prepared.observe?.())?.call ?? prepared;
    const settle = (id) => call.settle({ ...attempt({ id }), sentAt: Date.now() });
    server.failNext(/^P/, 'reset');
    expect(await call.send(attempt())).toMatchObject({ outcome: 'unknown' });
    expect(await settle('act_1')).toBeUndefined();
    server.failNext(/^P/, { status: 502 }, { afterActing: true });
    expect(await call.send(attempt({ id: 'act_2' }))).toMatchObject({ outcome: 'unknown' });
    expect(await settle('act_2')).toMatchObject({ outcome: 'done' });
    expect(server.requests.filter(({ method }) => method !== 'GET')).toHaveLength(2);
  });

  test('once rate-limited, it sends nothing until the limit resets', async () => {
    const { github } = await setUp();
    const headers = {
      'x-ratelimit-remaining': '0',
      'x-ratelimit-reset': `${Math.ceil(Date.now() / 1000) + 600}`,
    };
    server.failNext(/POST/, { status: 403, headers });
    const limited = { outcome: 'failed', reason: expect.stringMatching(/try again in \d+ seconds/) };
    expect(await run(github, 'comment', { ...PR, body: 'x' })).toMatchObject(limited);
    expect(await run(github, 'read-pr', PR)).toMatchObject(limited);
    expect(server.requests).toHaveLength(1);
  });
});

test('an App trades its key for one installation token', async () => {
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const pem = privateKey.export({ type: 'pkcs1', format: 'pem' });
  const { github } = await setUp({}, { app: { id: 1, installation: 2 } }, { appKey: publicKey }, pem);
  const outcomes = await Promise.all([run(github, 'read-pr', PR), run(github, 'read-pr', PR)]);
  expect(outcomes).toMatchObject([{ outcome: 'done' }, { outcome: 'done' }]);
  expect(server.requests.filter(({ path }) => path.endsWith('access_tokens'))).toHaveLength(1);
  expect(github.concealed).toContain(server.token);
});

test("GitHub's whole description works as an openapi integration", async () => {
  server = closedAfterTest(await startGitHub());
  const pull = server.addPull('acme/api', 456);
  const config = { kind: 'openapi', document: 'github.json', url: server.url, secret: 't' };
  const api = connect('gh', config, { t: server.token }, { 'github.json': DESCRIPTION });
  expect((await api.actions()).length).toBeGreaterThan(1000);
  const call = await api.prepare('pulls-merge', {
    owner: 'acme',
    repo: 'api',
    pull_number: '456',
    sha: pull.head,
  });
  expect(call.permission).toBe('gh:update:repos/acme/api/pulls/456/merge');
  expect(await call.send(attempt())).toMatchObject({ result: { merged: true } });
});
