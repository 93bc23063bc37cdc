import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { startCharter } from '../../infra/local/charter.mjs';
import { startSystem, writeFiles, type System } from '../support/system.ts';

const charter = 'org: acme\nmembers:\n  louis: { tier: executive }\n';
let system: System;
const serve = (...args) => system.cli(['serve', ...args]);
const failure = (text) => ({ code: 1, stderr: expect.stringContaining(text) });

beforeAll(async () => void (system = await startSystem({ topology: 'embedded', charter })));

test('the first start keeps its data private and signs the command in', async () => {
  const mode = (path) => statSync(join(system.data, path)).mode & 0o777;
  expect([mode('.'), mode('owner.token')]).toEqual([0o700, 0o600]);
  expect((await system.cli(['status', '--json'], { token: null })).json).toMatchObject({ member: 'louis' });
  expect(system.logs()).not.toContain(system.owner);
});

test('a port in use is named, and nothing is written', async () => {
  const { port } = new URL(system.url);
  expect(await serve('--port', port, '--data', 'other')).toMatchObject(failure(`Port ${port} is in use`));
  expect(existsSync(join(system.home, 'other'))).toBe(false);
});

test('a data folder in use is named', async () => {
  expect(await serve('--port', '0', '--data', system.data)).toMatchObject(
    failure(`${system.data} is in use`),
  );
});

test.each([
  [['--port', 'http'], 2, '0 to 65535'],
  [['--host', ''], 2, 'cannot be empty'],
  [['polcy'], 2, 'decision-queue'],
  [['policy', '--port', '0'], 1, 'CHARTER_NATS_URL'],
  [['--port', '0', '--data', 'fresh', '--dir', 'nowhere'], 1, 'charter init'],
])('serve %j says what is wrong', async (args, code, text) => {
  expect(await serve(...args)).toMatchObject({ code, stderr: expect.stringContaining(text) });
});

test('a service of a cluster never makes up keys', async () => {
  const env = {
    CHARTER_NATS_URL_FILE: join(system.home, 'nats-url'),
    CHARTER_LOG_URL: `sqlite:${join(system.home, 'log.db')}`,
    CHARTER_DATABASE_URL: `sqlite:${join(system.home, 'rest.db')}`,
    CHARTER_KEYS_DIR: join(system.home, 'no-keys'),
  };
  writeFileSync(env.CHARTER_NATS_URL_FILE, `${system.url.replace('http', 'nats')}\r\n`);
  expect(await system.cli(['serve', 'policy', '--port', '0'], { env })).toMatchObject(
    failure('signing.key is missing'),
  );
  expect(existsSync(env.CHARTER_KEYS_DIR)).toBe(false);
});

test('a data folder that holds other things keeps its mode, and what Charter adds to it is private', async () => {
  const data = join(system.home, 'shared');
  writeFiles(data, { 'notes.txt': 'mine' });
  const before = statSync(data).mode;
  await (await startCharter({ dir: system.dir, data, env: { ...system.env, XDG_CONFIG_HOME: data } })).kill();
  expect(statSync(data).mode).toBe(before);
  expect(readdirSync(data).filter((name) => statSync(join(data, name)).mode & 0o077)).toEqual(['notes.txt']);
});

test('keys that have gone missing are not replaced by new ones', async () => {
  const data = join(system.home, 'keyless');
  await (await startCharter({ dir: system.dir, data, env: { ...system.env, XDG_CONFIG_HOME: data } })).stop();
  rmSync(join(data, 'keys'), { recursive: true });
  expect(await serve('--port', '0', '--data', data)).toMatchObject(failure('Restore it from a backup'));
});

test('a later start, even after a crash, applies nothing and says that the folder has moved on', async () => {
  writeFiles(system.dir, `${charter}  mallory: { tier: executive }\n`);
  await system.restart({ kill: true });
  expect(system.logs()).toContain('differs from the charter in force');
  expect((await system.as(system.owner).get('/v1/status')).body.charter.version).toBe(1);
  expect(readFileSync(join(system.data, 'owner.token'), 'utf8').trim()).toBe(system.owner);
});
