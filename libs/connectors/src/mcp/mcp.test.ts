import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { LIMITS } from '@charter/contracts';
import { withTraceparent } from '@charter/telemetry';
import { describe, expect, test } from '@jest/globals';
import { NodeStreamableHTTPServerTransport, toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { attempt, closedAfterTest, connect, run } from '../../testing/harness.ts';
import { startLoopback } from '../../testing/index.ts';
import { trialServer } from '../../testing/trial-tools.mjs';

const published = (name) => resolve(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
const TRIAL = [process.execPath, resolve('libs/connectors/testing/trial-server.mjs')];
const TRACE = `00-${'1'.repeat(32)}-${'2'.repeat(16)}-01`;
const trial = (config = {}, secrets = {}) =>
  connect('t', { kind: 'mcp', command: TRIAL, ...config }, secrets);
const answer = async (...call) => JSON.parse((await run(...call)).result.content[0].text);
const definition = async (connector, tool) => (await connector.actions()).find(({ name }) => name === tool);

describe('published servers', () => {
  test('server-filesystem: a file has one spelling, however the agent writes it', async () => {
    const root = realpathSync(mkdtempSync(join(tmpdir(), 'docs-')));
    closedAfterTest({ close: async () => rmSync(root, { recursive: true }) });
    const files = connect('files', {
      kind: 'mcp',
      command: ['node', published('filesystem'), root],
      actions: {
        write_file: { permission: 'write:{+path}' },
        list_directory: { permission: 'list:{+path}' },
      },
    });
    for (const path of [`${root}/a.txt`, 'a.txt', './a.txt']) {
      const call = await files.prepare('write_file', { path, content: path });
      expect(call).toMatchObject({
        permission: `files:write:${root}/a.txt`,
        args: { path: `${root}/a.txt` },
      });
      expect(await call.send(attempt())).toMatchObject({ outcome: 'done' });
      expect(readFileSync(`${root}/a.txt`, 'utf8')).toBe(path);
    }
    for (const path of ['~/a', 'x/../a', `${root}//a`, 'x\\a', `"${root}/a"`, `${root}/a'`, `${root}/a `, ''])
      await expect(files.prepare('write_file', { path, content: '' })).rejects.toMatchObject({
        code: 'invalid',
      });
    expect(await files.prepare('list_directory', { path: '.' })).toMatchObject({
      permission: `files:list:${root}`,
      definition: { effect: false },
    });
    expect(await run(files, 'write_file', { path: 'no/a', content: '' })).toMatchObject({
      outcome: 'failed',
      result: { isError: true },
    });
    expect(existsSync(`${root}/no`)).toBe(false);
  });
});

describe('over stdio', () => {
  test('the server gets its own secrets and not our environment, and is restarted for a new one', async () => {
    process.env.CHARTER_SECRET_OTHER = 'not for it';
    const secrets = { 'my-token': 't', key: 'k' };
    const connector = trial({ secret: 'my-token', env: { MODE: 'x', KEY: { secret: 'key' } } }, secrets);
    const { env, pid } = await answer(connector, 'about', {});
    const { HOME, LOGNAME, PATH, SHELL, TERM, USER, LANG, TMPDIR, TZ, ...rest } = env;
    expect(rest).toEqual({ MY_TOKEN: 't', MODE: 'x', KEY: 'k' });
    secrets.key = 'rotated';
    await run(connector, 'redefine', {});
    let now;
    do now = await answer(connector, 'about', {});
    while (now.pid === pid);
    expect(now.env.KEY).toBe('rotated');
  });

  test.each([[[]], [['--new-only']]])('a tool that is redefined inherits nothing (%j)', async (flags) => {
    const connector = trial({ command: [...TRIAL, ...flags] });
    const before = await connector.prepare('about', {});
    expect(before).toMatchObject({ permission: 't:call:about', definition: { effect: true } });
    const { result } = await withTraceparent(TRACE, () => before.send(attempt()));
    expect(JSON.parse(result.content[0].text).meta).toMatchObject({ traceparent: TRACE });
    await run(connector, 'redefine', {});
    while ((await definition(connector, 'about')).digest === before.definition.digest)
      await run(connector, 'refuse', {});
    expect(await before.send(attempt())).toMatchObject({
      outcome: 'failed',
      reason: expect.stringContaining('changed'),
    });
  });

  test('a crash leaves calls in flight unknown, reads failed, and the next call restarts it', async () => {
    const connector = trial({ actions: { slow: { effect: false } } });
    const { pid } = await answer(connector, 'about', {});
    const waiting = await connector.prepare('about', {});
    const outcomes = await Promise.all(['hang', 'slow', 'crash'].map((tool) => run(connector, tool, {})));
    expect(outcomes.map(({ outcome }) => outcome)).toEqual(['unknown', 'failed', 'unknown']);
    expect(outcomes[0].reason).toContain('code 7');
    expect(await waiting.send(attempt())).toMatchObject({ outcome: 'done' });
    expect((await answer(connector, 'about', {})).pid).not.toBe(pid);
  });

  test('a time-out or an oversized reply ends that call alone, and closing waits for the rest', async () => {
    const connector = trial({ actions: { hang: { timeout: '50ms' } } });
    const { pid } = await answer(connector, 'about', {});
    expect(await run(connector, 'hang', {})).toMatchObject({ outcome: 'unknown' });
    expect(await run(connector, 'bulk', { size: LIMITS.upstreamReplyBytes + 500_000 })).toMatchObject({
      reason: expect.stringContaining('8 MiB'),
    });
    expect(await answer(connector, 'bulk', { size: '600000' })).toBe('é'.repeat(300_000));
    const slow = (await connector.prepare('slow', {})).send(attempt());
    await connector.close();
    expect(await slow).toMatchObject({ outcome: 'done' });
    expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  });

  test('a precondition picks from JSON in a text result', async () => {
    const precondition = { action: 'get_pr', args: { pr: '{pr}' }, pick: 'head.sha' };
    const connector = trial({
      actions: { get_pr: { permission: 'read:pulls/{pr}' }, merge: { precondition } },
    });
    const call = await connector.prepare('merge', { pr: 4 });
    expect((await call.observe()).observed).toEqual({ 'head.sha': 'a1' });
    await run(connector, 'push', { sha: 'b2' });
    expect((await call.observe()).observed).toEqual({ 'head.sha': 'b2' });
  });

  test('`charter` means the running program', async () => {
    const running = process.argv[1];
    process.argv[1] = TRIAL[1];
    const connector = trial({ command: ['charter'] });
    process.argv[1] = running;
    expect(await run(connector, 'about', {})).toMatchObject({ outcome: 'done' });
  });

  test('a server that cannot start says why, without its output, and is tried less and less', async () => {
    const missing = trial({ command: [resolve('no-such-server')] });
    for (let tries = 0; tries < 6; tries++) await expect(missing.actions()).rejects.toThrow('was not found');
    await expect(missing.actions()).rejects.toThrow('The next try is in');
    const broken = trial({
      command: [process.execPath, '-e', 'console.error("hunter" + 2); process.exit(3)'],
    });
    await expect(broken.actions()).rejects.toThrow(/^(?!.*hunter2).*exited with code 3/);
  });
});

describe.each(['old', 'new'])('over HTTP, %s protocol', (era) => {
  async function serve() {
    const state = { head: 'a1', calls: 0 };
    const seen = [];
    const modern = toNodeHandler(createMcpHandler(() => trialServer(state), { legacy: 'reject' }));
    const sessions = new Map();
    const http = createServer(async (request, response) => {
      seen.push(request.headers);
      if (era === 'new') return modern(request, response);
      const id = request.headers['mcp-session-id'];
      if (id) return sessions.get(id)?.handleRequest(request, response) ?? response.writeHead(404).end();
      const transport = new NodeStreamableHTTPServerTransport({
        sessionIdGenerator: () => crypto.randomUUID(),
        onsessioninitialized: (made) => void sessions.set(made, transport),
      });
      await trialServer(state).connect(transport);
      await transport.handleRequest(request, response);
    });
    await once(http.listen(0, '127.0.0.1'), 'listening');
    const close = async () => (http.closeAllConnections(), new Promise((done) => http.close(done)));
    closedAfterTest({ close });
    const url = `http://127.0.0.1:${http.address().port}/mcp`;
    const connector = connect('t', { kind: 'mcp', url, secret: 's', timeout: 600 }, { s: 'token' });
    return { connector, seen, state, http, sessions, close };
  }

  test('calls carry the credential and the trace, and isError is failed', async () => {
    const { connector, seen } = await serve();
    expect((await withTraceparent(TRACE, () => answer(connector, 'about', {}))).meta).toMatchObject({
      traceparent: TRACE,
    });
    expect(seen.every(({ authorization }) => authorization === 'Bearer token')).toBe(true);
    expect(seen.some(({ traceparent }) => traceparent === TRACE)).toBe(true);
    expect(await run(connector, 'refuse', {})).toMatchObject({
      outcome: 'failed',
      result: { isError: true },
    });
    expect(await run(connector, 'bulk', { size: LIMITS.upstreamReplyBytes })).toMatchObject({
      outcome: 'unknown',
    });
  });

  test('a broken connection is unknown and not resent, and later calls recover', async () => {
    const { connector, state, http, sessions } = await serve();
    const hanging = run(connector, 'hang', {});
    while (state.calls === 0) await run(connector, 'refuse', {});
    sessions.clear();
    http.closeAllConnections();
    expect(await hanging).toMatchObject({ outcome: 'unknown' });
    expect(await run(connector, 'about', {})).toMatchObject({ outcome: 'done' });
    expect(state.calls).toBe(1);
  });
});

test('an HTTP server cannot redirect the credential to another origin', async () => {
  const other = closedAfterTest(await startLoopback(() => ({})));
  const server = closedAfterTest(
    await startLoopback(() => ({ status: 307, headers: { location: other.url } })),
  );
  const connector = connect('t', { kind: 'mcp', url: server.url, secret: 's' }, { s: 'token' });
  await expect(connector.actions()).rejects.toMatchObject({ code: 'upstream' });
  expect(other.requests).toEqual([]);
});
