import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually, startSystem, type System } from '../support/system.ts';

const docs = realpathSync(mkdtempSync(join(tmpdir(), 'charter-docs-')));
const charter = `
org: acme
members:
  louis: { tier: executive }
integrations:
  files:
    kind: mcp
    command: [mcp-server-filesystem, ${docs}]
    actions:
      read_text_file: { permission: "read:{+path}" }
      write_file: { permission: "write:{+path}" }
agents:
  writer:
    permissions:
      - { allow: "files:read:*", mode: auto }
      - { allow: "files:write:*", mode: approve }
`;

let system: System;
let agent: { token: string };

const newSession = async (...more) =>
  (await system.cli(['spawn', 'writer', '--task', 'Write', '--json', ...more])).json;
const write = (name, content = 'text') => [
  'do',
  'files:write_file',
  '--path',
  join(docs, name),
  '--content',
  content,
];
const ask = async (name, content?) => (await system.cli([...write(name, content), '--json'], agent)).json;
const stateOf = async (id) => (await system.cli(['wait', id, '--wait', '0', '--json'])).json.state;

/** Starts a program whose output can be watched while it runs. */
function watch(program, args, env = {}) {
  const child = spawn(program, args, { env: { ...system.env, ...env }, cwd: system.home });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const shows = (text) => eventually(() => expect(output).toContain(text));
  return { child, shows, ended: once(child, 'close').then(([code]) => ({ code, output })) };
}

/** Runs a shell line on a real terminal under the saved login, answering each prompt as it appears. */
async function atTerminal(line, ...answers: [prompt: string, answer: string][]) {
  const onTerminal = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';
  const { child, shows, ended } = watch('python3', ['-c', onTerminal, 'sh', '-c', line], {
    PYENV_ROOT: process.env.PYENV_ROOT,
  });
  for (const [prompt, answer] of answers) await shows(prompt).then(() => child.stdin.write(`${answer}\r`));
  return ended;
}

beforeAll(async () => {
  writeFileSync(join(docs, 'plan.md'), 'The plan\n');
  system = await startSystem({ charter });
  agent = { token: (await newSession()).token };
}, 120_000);
afterAll(() => rmSync(docs, { recursive: true }));

test('a read flows; a write waits across a restart, runs once approved, and can be explained', async () => {
  const read = await system.cli(
    ['do', 'files:read_text_file', '--path', join(docs, 'plan.md'), '--head', '1'],
    agent,
  );
  expect(read).toMatchObject({ code: 0, stdout: 'The plan\n' });

  const asked = await system.cli([...write('notes.md', '20'), '--json'], agent);
  expect(asked).toMatchObject({ code: 4, json: { state: 'pending' } });
  const { id, approval } = asked.json;
  const waiting = system.cli(['wait', id, '--json'], agent);
  const { stdout: queue } = await system.cli(['queue']);
  expect(queue).toContain(approval);
  expect(queue).toContain('"content": "20"');
  expect((await system.cli(['wait', id, '--wait', '0.1'], agent)).code).toBe(4);

  await system.restart();
  expect(existsSync(join(docs, 'notes.md'))).toBe(false);
  expect((await system.cli(['approve', approval], agent)).code).toBe(3);
  expect((await system.cli(['approve', approval])).code).toBe(0);
  expect(await waiting).toMatchObject({ code: 0, json: { id, state: 'done' } });
  expect(readFileSync(join(docs, 'notes.md'), 'utf8')).toBe('20');

  const { stdout: why } = await system.cli(['why', id]);
  for (const part of [approval, 'louis', 'files:write:*']) expect(why).toContain(part);
}, 120_000);

test('exit codes tell done, failed, wrong usage, denied and needs approval apart', async () => {
  const codes = [];
  for (const args of [
    ['can', 'files:read:a'],
    ['do', 'files:read_text_file', '--path', join(docs, 'missing.md')],
    ['can'],
    ['can', 'files:call:move_file'],
    ['can', 'files:write:a'],
  ]) {
    codes.push((await system.cli(args, agent)).code);
  }
  expect(codes).toEqual([0, 1, 2, 3, 4]);
  expect((await system.cli(['do', 'files:list_allowed_directories'], agent)).code).toBe(3);

  const { id, approval } = await ask('unwanted.md');
  await system.cli(['reject', approval, '--reason', 'Wrong folder']);
  expect(await system.cli(['wait', id], agent)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('Wrong folder'),
  });
});

test('--json prints a problem too, and a long list says how to go on', async () => {
  expect(await system.cli(['show', 'apr_none_none', '--json'])).toMatchObject({
    code: 1,
    json: { code: 'not-found' },
  });
  const { stdout, stderr } = await system.cli(['catalogue', '--limit', '1']);
  expect(stdout).toMatch(/^ACTION +PERMISSION/);
  const cursor = /--cursor (\S+)/.exec(stderr)[1];
  expect((await system.cli(['catalogue', '--limit', '1', '--cursor', cursor])).stdout).not.toBe(stdout);
});

describe('under a saved login', () => {
  const saved = { token: null };
  beforeAll(async () => {
    expect(
      (await system.cli(['login', system.url], { ...saved, input: `\ufeff${system.owner}\r\n` })).code,
    ).toBe(0);
  });

  test('the login is private, and goes to no other server', async () => {
    expect(statSync(join(system.home, '.config/charter/login.json')).mode & 0o777).toBe(0o600);
    expect((await system.cli(['status'], saved)).stdout).toContain('louis');
    const elsewhere = await system.cli(['status'], { ...saved, env: { CHARTER_URL: `${system.url}/other` } });
    expect(elsewhere).toMatchObject({ code: 1, stderr: expect.stringContaining('Your login is for') });
  });

  test('approving needs a yes at a terminal that shows the exact call', async () => {
    const { id, approval } = await ask('confirmed.md', 'safe\x1b[2K\u202etext');
    const piped = await system.cli(['approve', approval], { ...saved, input: 'y\n' });
    expect(piped).toMatchObject({ code: 1, stderr: expect.stringContaining('set CHARTER_TOKEN') });

    const declined = await atTerminal(`echo y | charter approve ${approval}`, ['[y/N]', '']);
    expect(declined.code).toBe(1);
    expect(declined.output).toContain('"content": "safe\\u001b[2K\\u202etext"');
    expect(await stateOf(id)).toBe('pending');

    expect((await atTerminal(`charter approve ${approval}`, ['[y/N]', 'y'])).code).toBe(0);
    expect((await system.cli(['wait', id], saved)).code).toBe(0);
  });

  test('a secret is typed unseen', async () => {
    const typed = await atTerminal(
      'charter secret set crm',
      ['Enter the', 'hunter2-hunter2'],
      ['[y/N]', 'y'],
    );
    expect(typed.code).toBe(0);
    expect(typed.output).not.toContain('hunter2');
    expect((await system.cli(['secret', 'list'])).stdout).toMatch(/crm +vault/);
  });

  test('an expired CHARTER_TOKEN is an error, never the owner', async () => {
    const env = { CHARTER_TOKEN: (await newSession('--timeout', '0.05')).token };
    await eventually(async () => {
      const { code, stdout, stderr } = await system.cli(['agents'], { ...saved, env });
      expect(code).not.toBe(0);
      expect(stdout).toBe('');
      expect(stderr).toMatch(/timed out|expired/);
    });
  });

  test('logout forgets it', async () => {
    await system.cli(['logout'], saved);
    expect((await system.cli(['status'], saved)).stderr).toContain('not signed in');
  });
});

describe('spawn -- COMMAND', () => {
  const run = ['spawn', 'writer', '--task', 'Run', '--'];
  const latest = async () => (await system.cli(['sessions', '--limit', '1', '--json'])).json.items[0];

  test('gives the program its session and nothing else of ours, then ends the session', async () => {
    const script = 'env | grep ^CHARTER_ | cut -d= -f1 | sort; charter status --json >&2; exit 7';
    const ran = await system.cli([...run, 'sh', '-c', script], { env: { CHARTER_SECRET_CRM: 'hush' } });
    expect(ran).toMatchObject({ code: 7, stdout: 'CHARTER_PROMPT_FILE\nCHARTER_TOKEN\nCHARTER_URL\n' });
    expect(await latest()).toMatchObject({ id: JSON.parse(ran.stderr).session, state: 'ended' });
  });

  test('passes signals on', async () => {
    const script =
      'process.on("SIGTERM", () => process.exit(9)); console.log("ready"); process.stdin.resume()';
    const login = { CHARTER_URL: system.url, CHARTER_TOKEN: system.owner };
    const { child, shows, ended } = watch('charter', [...run, 'node', '-e', script], login);
    await shows('ready');
    child.kill('SIGTERM');
    expect((await ended).code).toBe(9);
    expect((await latest()).state).toBe('ended');
  });

  test('leaves the session alive while an action awaits approval', async () => {
    const ran = await system.cli([...run, 'charter', ...write('later.md'), '--json']);
    expect(ran).toMatchObject({ code: 4, stderr: expect.stringContaining('stays alive') });
    await system.cli(['approve', ran.json.approval]);
    expect((await system.cli(['wait', ran.json.id])).code).toBe(0);
  });

  test('does not take the rest of an unquoted task for a program', async () => {
    expect((await system.cli(['spawn', 'writer', '--task', 'Write', 'echo', 'notes'])).code).toBe(2);
  });
});

test('pull updates a folder that was applied, and never one with edits of its own', async () => {
  const copy = join(system.home, 'copy', 'charter.yaml');
  const edited = `${charter}# A remark\n`;
  await system.cli(['pull', 'copy']);
  writeFileSync(join(system.dir, 'charter.yaml'), edited);
  expect((await system.cli(['apply'])).stdout).toContain('Applied version 2');

  expect((await system.cli(['pull', 'copy'])).code).toBe(0);
  expect(readFileSync(copy, 'utf8')).toBe(edited);

  writeFileSync(copy, `${edited}membres: {}\n`);
  expect(await system.cli(['pull', 'copy'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('never applied'),
  });
  expect(readFileSync(copy, 'utf8')).toContain('membres');
  for (const verb of ['check', 'apply']) {
    expect(await system.cli([verb, 'copy'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/copy\/charter.yaml:\d+/),
    });
  }
});
