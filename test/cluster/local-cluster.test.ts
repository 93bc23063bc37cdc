import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { CHECKOUT, startCharter } from '../../infra/local/charter.mjs';
import { startCluster } from '../../infra/local/cluster.mjs';
import { launch } from '../../infra/local/processes.mjs';
import { Client, eventually, startUpstream, writeFiles } from '../support/system.ts';
import { crmCharter, env } from './crm.ts';

const home = mkdtempSync(join(tmpdir(), 'charter-cluster-'));
const [dir, data] = [join(home, 'charter'), join(home, 'data')];
const cleanUp = new AsyncDisposableStack();
cleanUp.defer(() => rmSync(home, { recursive: true }));
afterAll(() => cleanUp.disposeAsync());

const upstream = await startUpstream();
writeFiles(dir, crmCharter(upstream.url));
const ownerAt = (url) => new Client(url, readFileSync(join(data, 'owner.token'), 'utf8').trim());

test('`npm run cluster` serves, signs the command in, and stops everything on Ctrl-C', async () => {
  const args = [join(CHECKOUT, 'infra/local/cluster.mjs'), '--dir', dir, '--data', data, '--port', '0'];
  const { match, end } = await launch(process.execPath, args, {
    env: { ...process.env, ...env, XDG_CONFIG_HOME: home },
    ready: /^Charter is serving at (\S+),/m,
  });
  cleanUp.defer(() => end('SIGKILL'));
  const owner = ownerAt(match[1]);
  expect(JSON.parse(readFileSync(join(home, 'charter/login.json'), 'utf8'))).toEqual({
    url: owner.url,
    token: owner.token,
  });
  expect((await (await owner.spawn('clerk')).do('crm:note', { order: 'first' })).status).toBe(200);
  expect(await end('SIGINT')).toBe(0);
  await expect(owner.get('/healthz')).rejects.toThrow();
});

test('after a crash of PostgreSQL nothing is sent until it is back, and nothing is lost', async () => {
  const cluster = await startCluster({ dir, data, env });
  cleanUp.defer(() => cluster.stop('kill'));
  const owner = ownerAt(cluster.urls[0]);
  const clerk = await owner.spawn('clerk');
  const { id } = (await clerk.do('crm:note', { order: 'before' })).body;

  await cluster.postgres.kill();
  expect((await clerk.do('crm:note', { order: 'during' })).status).toBe(503);
  expect((await owner.get('/readyz')).body.failing).toEqual(expect.arrayContaining(['log', 'database']));

  await cluster.postgres.start();
  await eventually(async () => (await clerk.do('crm:note', { order: 'after' })).status === 200);
  await eventually(async () => expect((await owner.get(`/v1/actions/${id}`)).body.state).toBe('done'));
  expect(upstream.calls.map(({ url }) => url)).not.toContain('/orders/during/notes');
});

test('`npm run cluster -- --from` carries on the history, sessions and login of `charter serve`', async () => {
  const [old, moved, config] = ['old', 'moved', 'config'].map((name) => join(home, name));
  const settings = { ...process.env, ...env, XDG_CONFIG_HOME: config };
  const embedded = await startCharter({ dir, data: old, env: settings });
  cleanUp.defer(() => embedded.kill());
  const token = readFileSync(join(old, 'owner.token'), 'utf8').trim();
  const clerk = await new Client(embedded.url, token).spawn('clerk');
  const { id } = (await clerk.do('crm:note', { order: 'embedded' })).body;
  await embedded.stop();

  const words = ['--dir', dir, '--data', moved, '--from', old, '--port', '0'];
  const { match, end } = await launch(
    process.execPath,
    [join(CHECKOUT, 'infra/local/cluster.mjs'), ...words],
    {
      env: settings,
      ready: /^Charter is serving at (\S+),/m,
    },
  );
  cleanUp.defer(() => end('SIGKILL'));
  const url = match[1];
  expect(JSON.parse(readFileSync(join(config, 'charter/login.json'), 'utf8'))).toEqual({ url, token });
  expect((await clerk.via(url).get(`/v1/actions/${id}`)).body.state).toBe('done');
  expect((await clerk.via(url).do('crm:note', { order: 'moved' })).status).toBe(200);
  expect(await end('SIGINT')).toBe(0);
});
