import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { eventually } from '../support/eventually.ts';

const home = mkdtempSync(join(tmpdir(), 'charter-package-'));
const bin = join(home, 'node_modules/.bin/charter');
const env = { HOME: home, PATH: dirname(process.execPath) };
let server, url, owner;

function run(program, args, options = {}) {
  return spawnSync(program, args, { cwd: home, env, encoding: 'utf8', ...options });
}

function npm(cwd, ...args) {
  const { status, stdout, stderr } = run('npm', args, { cwd, env: { ...process.env, CHARTER_DIST: '' } });
  if (status !== 0) throw new Error(stderr);
  return stdout;
}

const charter = (token, ...args) => run(bin, args, { env: { ...env, CHARTER_TOKEN: token } });

beforeAll(async () => {
  const [{ filename }] = JSON.parse(npm('.', 'pack', '--json', '--pack-destination', home));
  writeFileSync(join(home, 'package.json'), '{"type":"module"}');
  npm(home, 'install', '--prefer-offline', '--no-audit', `./${filename}`);

  expect(run(bin, ['init']).status).toBe(0);
  server = spawn(bin, ['serve', '--port', '0', '--data', 'data'], { cwd: home, env });
  let output = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (chunk) => (output += chunk));
  await eventually(() => expect(output).toContain('charter queue'));
  url = /serving at ([^\s,]+)/.exec(output)[1];
  owner = readFileSync(join(home, 'data/owner.token'), 'utf8').trim();
}, 180_000);

afterAll(async () => {
  if (server?.kill()) await once(server, 'exit');
  rmSync(home, { recursive: true });
});

test('the installed command runs the main job on the starter charter', () => {
  expect(run(bin, ['status']).stdout).toContain('executive');
  const agent = charter(owner, 'spawn', 'assistant', '--task', 'Try it').stdout.trim();
  expect(charter(agent, 'do', 'notes:read_note', '--name', 'welcome').stdout).toContain('Welcome');
  expect(charter(agent, 'do', 'notes:read_note', '--name', 'private').status).toBe(3);

  const asked = charter(agent, 'do', 'notes:write_note', '--name', '007', '--text', '20', '--json');
  expect(asked.status).toBe(4);
  const { id, approval } = JSON.parse(asked.stdout);
  expect(charter(owner, 'approve', approval).status).toBe(0);
  expect(charter(agent, 'wait', id).stdout).toBe('Wrote 007.\n');
  expect(charter(agent, 'do', 'notes:read_note', '--name', '007').stdout).toBe('20\n');
  expect(charter(owner, 'why', id).stdout).toContain(approval);
});

test('init never overwrites', () => {
  expect(run(bin, ['init'])).toMatchObject({ status: 1, stderr: expect.stringContaining('already exists') });
  expect(run(bin, ['check']).status).toBe(0);
});

test('the worked example is in the package, and is a sound charter', () => {
  expect(run(bin, ['check', 'node_modules/agent-charter/examples/pull-request-review']).status).toBe(0);
});

test('the exported client runs, and its types stand alone', () => {
  writeFileSync(
    join(home, 'use.ts'),
    `import { createClient } from 'agent-charter';
     const client = createClient(${JSON.stringify({ url, token: owner })});
     const { decision } = await client.can({ permission: 'notes:write:x', agent: 'assistant' });
     const known: 'auto' | 'approve' | 'deny' = decision;
     console.log(known, (await client.agents()).items[0]?.name);
     // @ts-expect-error An agent is required.
     void (() => client.spawn({ task: 'Try it' }));`,
  );
  const tsc = [resolve('node_modules/typescript/bin/tsc'), '--strict', '--module', 'nodenext', 'use.ts'];
  expect(run(process.execPath, tsc)).toMatchObject({ stdout: '', status: 0 });
  expect(run(process.execPath, ['use.js']).stdout).toBe('approve assistant\n');
});

test('the text extractor runs as bundled', () => {
  const program = 'node_modules/agent-charter/dist/chunks/extract-text.js';
  const { stdout } = run(process.execPath, [program, 'html', url], { input: '<p>Some text</p>' });
  expect(JSON.parse(stdout)).toEqual({ result: { text: 'Some text' } });
});

function expectDemo(command) {
  const { status, stdout, stderr } = run(command, ['demo', '--exit']);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(stdout).toMatch(/GitHub \(stand-in\)[^]*model \(stand-in\)[^]*denied[^]*verified/);
}

test("the packed package runs the demo, which leaves the user's login as it was", () => {
  const login = () => readFileSync(join(home, '.config/charter/login.json'), 'utf8');
  const before = login();
  expectDemo(bin);
  expect(login()).toBe(before);
}, 120_000);

test('installed from Git, the last commit builds itself and runs the demo', () => {
  const prefix = join(home, 'from-git');
  npm(home, 'install', '--prefix', prefix, '--prefer-offline', '--no-audit', `git+file://${resolve('.')}`);
  expectDemo(join(prefix, 'node_modules/.bin/charter'));
}, 600_000);
