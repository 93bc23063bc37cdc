import { spawnSync } from 'node:child_process';
import {
  globSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { parse } from 'smol-toml';
import { eventually, startSystem, succeeded, writeFiles } from '../support/system.ts';

const project = realpathSync(mkdtempSync(join(tmpdir(), 'charter-project-')));

const charter = `
org: acme
members: { louis: { tier: executive } }
workspaces:
  main:
    agents:
      coder:
        permissions:
          - { allow: "harness:run:npm test", mode: auto }
          - { allow: "harness:run:cat *", mode: auto }
          - { allow: "harness:run:grep *", mode: auto }
          - { allow: "harness:run:git push *", mode: approve }
          - { allow: "harness:read:${project}/*", mode: auto }
          - { allow: "harness:write:${project}/src/*", mode: auto }
          - { deny: "harness:read:${project}/.env" }
      trusted:
        permissions: [{ allow: "harness:*:*", mode: auto }]
`;

// Like one of the starter's, it reads every argument of every call that has an effect.
const heuristics = `- When text holds a private key, never send it, because it must then be replaced.
  - match: \`effect && args.exists(name, type(args[name]) == string && args[name].contains("PRIVATE KEY"))\`
  - effect: deny
`;

const [ALLOWED, BLOCKED] = [0, 2];
let system, owner;

const event = (tool_name, tool_input) => JSON.stringify({ tool_name, tool_input, cwd: project });
/** Under the saved login, as a harness would run it. */
const hook = (input, agent = 'coder') => system.cli(['hook', '--agent', agent], { token: null, input });
const bash = (command, agent?) => hook(event('Bash', { command, description: `${Math.random()}` }), agent);
const latest = async () => (await owner.get('/v1/actions?limit=1')).body.items[0];

beforeAll(async () => {
  writeFiles(project, { '.env': 'KEY=1', 'src/app.ts': '' });
  system = await startSystem({
    topology: 'embedded',
    charter: { 'charter.yaml': charter, 'HEURISTICS.md': heuristics },
  });
  owner = system.as(system.owner);
  symlinkSync(system.data, join(project, 'link'));
  symlinkSync(join(project, '.env'), join(project, 'settings'));
});
afterAll(() => rmSync(project, { recursive: true }));

const patch = (path) => ({ command: `*** Begin Patch\n*** Update File: ${path}\n*** End Patch` });

describe.each([
  ['claude-code', 'PreToolUse', 'Bash', (file_path) => event('Edit', { file_path })],
  ['codex', 'PreToolUse', 'Bash', (path) => event('apply_patch', patch(path))],
  ['gemini-cli', 'BeforeTool', 'run_shell_command', (file_path) => event('write_file', { file_path })],
])('%s', (harness, moment, shell, edit) => {
  test('is governed by the configuration that `connect` prints, which holds no token', async () => {
    const { json, stdout } = await system.cli(['connect', harness, '--agent', 'coder', '--json'], {
      token: null,
    });
    expect(stdout).not.toContain(system.owner);
    const read = ({ path, text }) => (path.endsWith('.toml') ? parse(text) : JSON.parse(text));
    const { hooks, mcpServers, mcp_servers } = Object.assign({}, ...json.files.map(read));
    expect((mcpServers ?? mcp_servers).charter.args.slice(1)).toEqual(['mcp', '--agent', 'coder']);

    const run = (input) =>
      spawnSync(hooks[moment][0].hooks[0].command, { shell: true, env: system.env, input }).status;
    expect(run(event(shell, { command: 'npm test' }))).toBe(ALLOWED);
    expect(await latest()).toMatchObject({
      state: 'done',
      runner: 'harness',
      permission: 'harness:run:npm/test',
    });
    expect(run(event(shell, { command: 'npm test && rm -rf x' }))).toBe(BLOCKED);
    expect(await latest()).toMatchObject({ state: 'denied', reason: expect.stringContaining('rm/-rf/x') });
    expect([run(edit('src/app.ts')), run(edit('src/../package.json'))]).toEqual([ALLOWED, BLOCKED]);
  });
});

test.each([
  'npm test; rm x',
  'npm test || rm x',
  'npm test | sh',
  'npm test & rm x',
  'npm test\nrm x',
  'cat $(rm x)',
  'cat `rm x`',
  'cat <(rm x)',
  'npm test > package.json',
  'NODE_OPTIONS=--require=./x.js npm test',
  'cat .env',
  'cat settings',
  'cat .e*',
  'grep -rn KEY',
  'grep -r KEY .',
  'cat "$FILE"',
  'npm test "',
])('%j is not allowed because of its first word', async (command) => {
  const { code, stderr } = await bash(command);
  expect([code, stderr]).toEqual([BLOCKED, expect.stringMatching(/^Charter (blocked|holds)/)]);
});

test('a compound command runs if every part of it may, and all calls share one session', async () => {
  expect(await bash('grep -r x src | grep y && npm test > src/out.txt 2>&1')).toMatchObject({
    code: ALLOWED,
    stdout: '',
  });
  const { items } = (await owner.get('/v1/actions?agent=coder')).body;
  expect(new Set(items.map(({ session }) => session)).size).toBe(1);
});

test('a search of a folder that holds a denied file goes to a person', async () => {
  expect(await hook(event('Grep', { pattern: 'KEY' }))).toMatchObject({
    code: BLOCKED,
    stderr: expect.stringMatching(/approval.*\.env/),
  });
  expect((await hook(event('Grep', { pattern: 'KEY', path: 'src' }))).code).toBe(ALLOWED);
  expect((await hook(event('Glob', { pattern: '**/*.ts' }))).code).toBe(ALLOWED);
});

test('after an approval, the identical retry is allowed once', async () => {
  const asked = await bash('git push origin main');
  const [, approval] = /charter approve (\w+)/.exec(asked.stderr);
  expect(asked.code).toBe(BLOCKED);
  expect((await bash('git push origin main')).stderr).toContain(approval);
  succeeded(await owner.post(`/v1/queue/${approval}/approve`));

  const codes = [];
  for (const command of ['git push origin main --force', 'git push origin main', 'git push origin main'])
    codes.push((await bash(command)).code);
  expect(codes).toEqual([BLOCKED, ALLOWED, BLOCKED]);
  expect((await owner.get(`/v1/actions/${approval}`)).body).toMatchObject({
    state: 'done',
    runner: 'harness',
  });
});

test("Charter's own data and logins are out of bounds, whatever the rules allow", async () => {
  expect((await bash('rm -rf build', 'trusted')).code).toBe(ALLOWED);
  const barred = [
    event('Read', { file_path: join(system.data, 'owner.token') }),
    event('Read', { file_path: 'link/owner.token' }),
    event('Grep', { pattern: 'token', path: system.home }),
    event('Write', { file_path: '.claude/settings.local.json' }),
    event('Bash', { command: 'cat ~/.config/charter/login.json' }),
    event('Bash', { command: 'cd ~/.config && cat char*/login.json' }),
    event('Bash', { command: 'cd && rg --hidden token' }),
    event('Bash', { command: 'env charter approve apr_1' }),
    event('mcp__files__read', { path: join(system.data, 'owner.token') }),
  ];
  for (const input of barred)
    expect({ input, ...(await hook(input, 'trusted')) }).toMatchObject({
      input,
      code: BLOCKED,
      stderr: expect.stringContaining('out of bounds'),
    });
});

test('in a shadow period it only records what it would have done, until that expires', async () => {
  succeeded(await owner.post('/v1/shadow', { hours: 1 }));
  expect((await bash('rm -rf x')).code).toBe(ALLOWED);
  expect(await latest()).toMatchObject({ shadow: 'deny', runner: 'harness' });
  expect((await bash(`cat ${system.data}/owner.token`)).code).toBe(BLOCKED);

  const { until } = succeeded(await owner.post('/v1/shadow', { hours: 0.00001 }));
  await eventually(() => Date.now() > Date.parse(until));
  expect((await bash('rm -rf x')).code).toBe(BLOCKED);
});

describe('it fails closed', () => {
  test.each(['', '[]', event('Bash', {})])('on the input %j', async (input) => {
    expect(await hook(input)).toMatchObject({
      code: BLOCKED,
      stderr: expect.stringContaining('could not judge'),
    });
  });

  test('once its session has been ended, and opens no other', async () => {
    await bash('ls', 'trusted');
    succeeded(await owner.delete(`/v1/sessions/${(await latest()).session}`));
    expect(await bash('ls', 'trusted')).toMatchObject({
      code: BLOCKED,
      stderr: expect.stringContaining('was ended'),
    });
  });

  test('while the server is down', async () => {
    let down;
    await system.restart({ meanwhile: async () => (down = await bash('npm test')) });
    expect(down).toMatchObject({ code: BLOCKED, stderr: expect.stringContaining('could not judge') });
    expect((await bash('npm test')).code).toBe(ALLOWED);
  });
});

test('a session that has timed out is renewed from the login', async () => {
  // Stands in for eight hours passing: the kept session becomes one that lasts a second.
  const brief = await system.spawn('coder', { timeout: 1 });
  const [kept] = globSync(join(system.home, '.config/charter/sessions/*,coder/1'));
  writeFileSync(
    kept,
    JSON.stringify({ ...JSON.parse(readFileSync(kept, 'utf8')), id: brief.id, token: brief.token }),
  );
  await eventually(async () => (await brief.get('/v1/status')).status === 401);

  const results = await Promise.all([bash('npm test'), bash('npm test')]);
  expect(results.map(({ code }) => code)).toEqual([ALLOWED, ALLOWED]);
  const [one, two] = (await owner.get('/v1/actions?limit=2')).body.items;
  expect(one.session).toBe(two.session);
  expect(one.session).not.toBe(brief.id);
});

test('a PowerShell command is judged as a command, and never runs unasked', async () => {
  expect((await hook(event('PowerShell', { command: 'npm test' }))).code).toBe(BLOCKED);
  expect(await latest()).toMatchObject({ permission: 'harness:run:npm/test', state: 'pending' });
});
