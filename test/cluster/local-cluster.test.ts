import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { CHECKOUT } from '../../infra/local/charter.mjs';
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
