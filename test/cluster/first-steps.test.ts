import { afterAll, describe, expect, test } from '@jest/globals';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parse } from 'yaml';
import { main, startCharter } from '../../infra/local/charter.mjs';
import { launch } from '../../infra/local/processes.mjs';
import { startScriptedModel } from '../../libs/models/testing/scripted-model.ts';
import { Client, succeeded } from '../support/client.ts';
import { eventually, startSystem, startUpstream, writeFiles } from '../support/system.ts';

const root = mkdtempSync(join(tmpdir(), 'charter-first-'));
const cleanUp = new AsyncDisposableStack();
cleanUp.defer(() => rmSync(root, { recursive: true }));
afterAll(() => cleanUp.disposeAsync());

/** A new account, with `charter` on its PATH. */
function account(more = {}) {
  const home = mkdtempSync(join(root, 'home-'));
  const bin = mkdtempSync(join(root, 'bin-'));
  writeFileSync(join(bin, 'charter'), `#!/bin/sh\nexec '${process.execPath}' '${main()}' "$@"\n`, {
    mode: 0o755,
  });
  const env = { HOME: home, PATH: `${bin}:${dirname(process.execPath)}:${process.env.PATH}`, ...more };
  const sh = (line, shell = 'sh') =>
    spawnSync(shell, ['-c', line], { cwd: home, env, encoding: 'utf8', timeout: 100_000 });
  const read = (path) => readFileSync(join(home, path), 'utf8');
  async function serve() {
    const server = await startCharter({ dir: 'charter', data: 'data', cwd: home, env });
    cleanUp.defer(server.kill);
    await server.ready();
    return new Client(server.url, read('data/owner.token').trim());
  }
  return { home, env, sh, read, serve };
}

async function approved(owner, session, action, args) {
  const { id, state } = (await session.do(action, args)).body;
  expect(state).toBe('pending');
  const item = await eventually(
    async () => (await owner.get('/v1/queue')).body.items.find(({ about }) => about === id) ?? false,
  );
  succeeded(await owner.post(`/v1/queue/${item.id}/approve`));
  return (await session.get(`/v1/actions/${id}?wait=30`)).body;
}

describe('init --mcp', () => {
  test('a file as people save it becomes a charter that serves, with no credential in it', async () => {
    const { home, sh, read, serve } = account({ FROM_SHELL: 'from-the-shell-1' });
    const probe = `import { writeFileSync } from 'node:fs';
      writeFileSync(process.env.OUT_FILE, JSON.stringify([process.env.API_KEY, process.env.OTHER, process.env.DEBUG, process.argv[3]]));
      await import(${JSON.stringify(resolve('libs/connectors/testing/echo-server.mjs'))});`;
    const saved = `\ufeff{ // My servers
      "mcpServers": {
        "Memory": { "command": "charter", "args": ["example-server"], },
        "My Probe": { "command": "node", "args": ["probe.mjs", "--token", "it's in $an argument"],
          "env": { "API_KEY": "a-key-in-the-file", "OTHER": "\${env:FROM_SHELL}", "DEBUG": true, "OUT_FILE": "${home}/seen" } },
        "off": { "command": "nothing", "disabled": true, "env": { "KEY": "never-stored" } },
        "charter": { "command": "charter", "args": ["mcp"] },
      } }`;
    writeFiles(home, { 'mcp.json': saved.replaceAll('\n', '\r\n'), 'probe.mjs': probe });
    const { stdout, stderr } = sh('charter init --mcp mcp.json --data data && charter check');
    expect(stdout + stderr).toMatch(
      /mcp-memory, my-probe\.[^]*"off". It is switched off[^]*Charter itself[^]*is sound/,
    );
    expect(stdout + read('charter/charter.yaml')).not.toMatch(
      /a-key-in|from-the-shell|an argument|never-stored/,
    );

    const owner = await serve();
    const done = await approved(owner, await owner.spawn('assistant'), 'mcp-memory:read_note', {
      name: 'welcome',
    });
    expect(JSON.stringify(done.result)).toContain('Welcome');
    await owner.get('/v1/integrations');
    await eventually(() =>
      expect(JSON.parse(read('seen'))).toEqual([
        'a-key-in-the-file',
        'from-the-shell-1',
        'true',
        "it's in $an argument",
      ]),
    );

    writeFiles(home, { 'mcp.json': saved.replace('a-key-in-the-file', 'another-key-altogether') });
    expect(sh('charter init second --mcp mcp.json --data data').stderr).toContain(
      'my-probe-api-key already has another value',
    );
    expect(existsSync(join(home, 'second'))).toBe(false);
  }, 120_000);

  test('credentials leave headers and addresses, and what cannot be carried over is named', () => {
    const { home, sh, read } = account();
    const url = 'https://mcp.example.com/mcp';
    const servers = {
      bearer: { url, headers: { Authorization: 'Bearer hush-hush-1', 'X-Api-Version': '2' } },
      keyed: { serverUrl: url, headers: { 'X-Key': '${input:key}' } },
      query: { httpUrl: `${url}?apiKey=hush-hush-2` },
      path: { url: `${url}/hush0123456789hush0123456789` },
      database: { command: 'server', args: ['postgres://me:hush-hush-3@db/app'], env: { DB_PW: 'hush' } },
      two: { url, headers: { 'X-Id': 'hush-hush-4', 'X-Key': 'hush-hush-5' } },
      old: { type: 'sse', url },
      odd: { command: ['a', 'list'] },
    };
    writeFiles(home, { '.vscode/mcp.json': JSON.stringify({ servers }) });
    const made = JSON.parse(sh('charter init --mcp .vscode/mcp.json --json').stdout);
    expect(made.secrets).toEqual({
      stored: ['bearer-token', 'query-apikey', 'path-address', 'database-argument-1'],
      unset: ['keyed-x-key', 'database-db-pw'],
    });
    expect(made.skipped.map(({ server }) => server)).toEqual(['two', 'old', 'odd']);
    expect(read('charter/charter.yaml')).not.toContain('hush');
    expect(parse(read('charter/charter.yaml')).integrations).toMatchObject({
      bearer: { url, secret: 'bearer-token', headers: { 'X-Api-Version': '2' } },
      keyed: { auth: { type: 'header', name: 'X-Key' } },
      query: { url, auth: { type: 'query', name: 'apiKey' } },
      path: { url: 'https://mcp.example.com', auth: { type: 'webhook' } },
    });
    expect(sh('charter check').status).toBe(0);
  });

  test.each([
    ['{\n"mcpServers": hush }', 'is not valid JSON: see line 2.'],
    ['{ "theme": "dark" }', 'names no servers'],
  ])('a file that cannot be used is refused, and nothing is written', (text, message) => {
    const { home, sh } = account();
    writeFiles(home, { 'mcp.json': text });
    expect(sh('charter init --mcp mcp.json')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
    expect(readdirSync(home)).toEqual(['mcp.json']);
  });
});

describe('init --template', () => {
  test('pull-request-review is the example, and serves', async () => {
    const { sh, read, serve } = account();
    expect(sh('charter init --template pull-request-review && charter check').status).toBe(0);
    expect(read('charter/charter.yaml')).toContain(
      readFileSync('examples/pull-request-review/charter.yaml', 'utf8'),
    );
    expect((await (await (await serve()).spawn('code-reviewer')).get('/v1/prompt')).body.text).toContain(
      'Post one review',
    );
  });

  test('expenses passes its own tests, and with no model its `unless` goes to a person', async () => {
    const system = cleanUp.adopt(await startUpstream(), ({ stop }) => stop());
    const { home, sh, read, serve } = account({ CHARTER_SECRET_EXPENSES_TOKEN: 'expenses-secret' });
    expect(sh('charter init --template expenses && charter test --exact').status).toBe(0);
    writeFiles(
      join(home, 'charter'),
      read('charter/charter.yaml').replace('https://expenses.example.com', system.url),
    );
    const owner = await serve();
    const clerk = await owner.spawn('expense-clerk');
    expect((await clerk.do('expenses:read', { claim: '7' })).body.state).toBe('done');
    const claim = { claim: '7', amount: 40, purpose: 'A gift for the inspector' };
    expect((await approved(owner, clerk, 'expenses:pay', claim)).state).toBe('done');
    expect(system.calls.filter(({ method }) => method === 'POST')).toMatchObject([
      { url: '/claims/7/payments' },
    ]);
  });
});

test('completion follows the commands, their options and their choices', () => {
  const lines = ['do', 'token re', 'init --t', 'init --template ""', 'serve --port 1 po', 'check ""'];
  const presses = lines.map(
    (line) =>
      `COMP_WORDS=(charter ${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _charter; echo "\${COMPREPLY[@]}"`,
  );
  expect(
    account()
      .sh(`eval "$(charter completion bash)"; ${presses.join('; ')}`, 'bash')
      .stdout.split('\n'),
  ).toEqual([
    expect.stringMatching(/^doctor done do\b/),
    ...['revoke', '--template', 'starter pull-request-review expenses', 'policy post-mortem', '', ''],
  ]);
});

test('progress shows at a terminal, is erased afterwards, and never reaches a pipe', () => {
  const { sh } = account({ PYENV_ROOT: process.env.PYENV_ROOT });
  const stored = resolve('test/format/0.1.0');
  // The export arrives only once the first part of it has been reported on.
  const line = `(head -n 50 ${stored}/export.jsonl; for _ in $(seq 600); do grep -q Verifying shown && break; sleep 0.1; done; tail -n +51 ${stored}/export.jsonl) | charter verify /dev/stdin --key ${stored}/key.pub`;
  const shown = sh(
    `python3 -uc 'import pty, sys; pty.spawn(sys.argv[1:])' sh -c '${line}' > shown; cat shown`,
  ).stdout;
  expect(shown).toMatch(/Verifying… \d+ lines, \d+ s/);
  expect(shown).toContain('\r\x1b[KVerified');
  expect(sh(`charter verify ${stored}/export.jsonl --key ${stored}/key.pub`)).toMatchObject({
    status: 0,
    stderr: '',
  });
});

test('doctor says how to mend each fault, whether the server is up or down', async () => {
  const crm = cleanUp.adopt(await startUpstream(), ({ stop }) => stop());
  const model = cleanUp.adopt(
    await startScriptedModel(() => ({ status: 404, text: 'No such model' })),
    ({ stop }) => stop(),
  );
  const charter = (program) => `
org: acme
members: { louis: { tier: executive } }
models: { default: { provider: openai-compatible, url: "${model.url}", model: small } }
integrations:
  crm: { kind: http, url: "${crm.url}", secret: crm-token, actions: { list: { request: GET /orders } } }
  notes: { kind: mcp, command: [${program}, example-server] }
`;
  const system = await startSystem({ charter: charter('not-installed') });
  const doctor = async (...more) => {
    const { code, json } = await system.cli(['doctor', '--data', system.data, '--json', ...more]);
    const troubles = json.findings.filter(({ state }) => state === 'fault' || state === 'warning');
    expect(code).toBe(troubles.some(({ state }) => state === 'fault') ? 1 : 0);
    return troubles.map(({ area, text, mend }) => `${area}: ${text} → ${mend}`);
  };
  const like = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));
  expect(await doctor()).toEqual(
    like(
      /^Secrets: .*→.*secret set crm-token/,
      /^Integrations: notes: .*→.*`command`/,
      /^Models: small: .*→.*`model`/,
    ),
  );

  succeeded(await system.as(system.owner).put('/v1/secrets/crm-token', { value: 'a-long-enough-token' }));
  succeeded(await system.apply(charter('charter')));
  model.script = () => ({ json: { ready: true } });
  expect(await doctor()).toEqual(like(/^Configuration: It differs.*→.*charter apply/));
  const asked = model.asked.length;
  expect((await system.cli(['doctor', '--no-model-calls'])).stdout).toMatch(
    /Bus\n +ok[^]*accepts connections[^]*No faults/,
  );
  expect([model.asked.length, crm.calls]).toEqual([asked, []]);

  await system.stopService('all');
  await crm.stop();
  const down = [
    /^Server: .*→.*charter serve/,
    /^Integrations: crm: .*cannot be reached/,
    /^Integrations: notes: .*not installed/,
  ];
  expect(await doctor()).toEqual(like(...down));
  rmSync(join(system.data, 'keys/content.key'));
  writeFiles(system.dir, `${charter('charter')}agnets: {}`);
  expect(await doctor()).toEqual(
    like(
      /^Configuration: charter.yaml:8[^]*agents/,
      down[0],
      /^Stores: .*content.key is missing.*→.*charter restore/,
    ),
  );
}, 180_000);

test("the demo stays open and populated, touches nothing of the user's, and leaves nothing behind", async () => {
  const temporary = mkdtempSync(join(root, 'tmp-'));
  const { home, env } = account({
    TMPDIR: temporary,
    CHARTER_TOKEN: 'mine',
    CHARTER_OWNER_TOKEN_FILE: join(root, 'mine'),
  });
  const ready = /(http\S+sign-in\S+)[^]*CHARTER_URL=(\S+) CHARTER_TOKEN_FILE=(\S+)[^]*Ctrl-C/;
  const demo = await launch(process.execPath, [main(), 'demo'], { cwd: home, env, ready });
  const [, link, url, tokenFile] = demo.match;
  expect(demo.match.input).toMatch(
    /GitHub \(stand-in\)[^]*pending[^]*model \(stand-in\)[^]*into release +✗ denied[^]*✓ verified/,
  );
  const you = new Client(url, readFileSync(tokenFile, 'utf8').trim());
  expect((await you.get('/v1/queue')).body.items).toContainEqual(
    expect.objectContaining({ permission: 'github:merge:acme/api/pulls/459' }),
  );
  expect((await fetch(link, { redirect: 'manual' })).status).toBeLessThan(400);
  expect(await (await fetch(url)).text()).toMatch(/<!doctype html/i);
  expect(await demo.end('SIGINT')).toBe(0);
  expect([readdirSync(home), readdirSync(temporary)]).toEqual([[], []]);
}, 120_000);
