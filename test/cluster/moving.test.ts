import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { openEventStore } from '@charter/event-log/stores';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { createTestDatabase } from '../../infra/local/postgres.mjs';
import { startCluster } from '../../infra/local/cluster.mjs';
import { startCharter } from '../../infra/local/charter.mjs';
import { startEsdbServer } from '../../libs/event-log/testing/esdb-server.ts';
import { Client, eventually, startSystem, startUpstream, succeeded } from '../support/system.ts';
import { verifySystem } from '../support/verify.ts';
import { CRM_SECRET, crmCharter } from './crm.ts';

const cleanUp = new AsyncDisposableStack();
let system, upstream, owner, clerk;
const path = (...parts) => join(system.home, ...parts);
const through = (client) => ({ owner: client.token, as: () => client });
const sent = (order) => upstream.calls.filter(({ url }) => url.startsWith(`/orders/${order}/`));
const operator = (args, env, input) => system.cli(args, { token: null, env, input });
const failure = (text) => ({ code: 1, stderr: expect.stringContaining(text) });
const stateOf = async (client, id) => (await client.get(`/v1/actions/${id}`)).body.state;
const settingsOf = ({ logUrl, databaseUrl, data }) => ({
  CHARTER_LOG_URL: logUrl,
  CHARTER_DATABASE_URL: databaseUrl,
  CHARTER_KEYS_DIR: join(data, 'keys'),
});

async function run(args, env) {
  const result = await operator(args, env);
  if (result.code !== 0) throw new Error(result.stderr);
  return result.stdout;
}

async function newDatabase() {
  const { url, drop } = await createTestDatabase();
  cleanUp.defer(drop);
  return url;
}

async function newEsdb() {
  const server = await startEsdbServer();
  cleanUp.defer(() => server.stop());
  return server.url;
}

async function serveCluster(stores) {
  const cluster = await startCluster({ ...stores, dir: system.dir, cwd: system.home, env: system.env });
  cleanUp.defer(() => cluster.stop('kill'));
  return cluster;
}

async function approve(order) {
  const { id, approval } = (await clerk.do('crm:refund', { order, memo: 'line\u2028break' })).body;
  succeeded(await owner.post(`/v1/queue/${approval}/approve`));
  expect((await clerk.get(`/v1/actions/${id}?wait=20`)).body.state).toBe('done');
  return id;
}

beforeAll(async () => {
  upstream = await startUpstream();
  system = await startSystem({ topology: 'embedded', charter: crmCharter(upstream.url) });
  owner = system.as(system.owner);
  succeeded(await owner.put('/v1/secrets/crm-token', { value: CRM_SECRET }));
  clerk = await system.spawn('clerk');
}, 120_000);
afterAll(() => cleanUp.disposeAsync());

test('after each key is rotated, the old ones open nothing and everything can still be read', async () => {
  const id = await approve('rotated');
  const before = (await owner.get(`/v1/actions/${id}`)).body;
  for (const key of ['content', 'secrets', 'signing'])
    await run(['keys', 'rotate', key, '--data', system.data]);
  expect(await run(['keys', 'rewrap', '--data', system.data])).toContain('0 content keys, 0 secrets');
  await system.restart({
    meanwhile() {
      for (const file of ['content.key', 'secrets.key'].map((name) => join(system.data, 'keys', name))) {
        const [newest, ...older] = readFileSync(file, 'utf8').trim().split('\n');
        expect(older).toHaveLength(1);
        writeFileSync(file, newest);
      }
    },
  });
  expect((await owner.get(`/v1/actions/${id}`)).body).toEqual(before);
  await approve('after-rotation');
  expect(sent('after-rotation')[0].headers.authorization).toBe(`Bearer ${CRM_SECRET}`);
}, 60_000);

test("recover replaces the owner's lost token while the system runs", async () => {
  const data = ['--data', system.data];
  expect(await operator(['recover', 'nobody', ...data])).toMatchObject(failure('The executives are: louis'));
  expect(await operator(['recover', '--data', path('typo')])).toMatchObject(failure('holds no event log'));
  await run(['recover', ...data]);
  expect((await owner.get('/v1/status')).status).toBe(401);
  owner = system.as(readFileSync(join(system.data, 'owner.token'), 'utf8').trim());
  expect((await owner.get('/v1/status')).body).toMatchObject({ member: 'louis', tier: 'executive' });
  clerk = await owner.spawn('clerk');
}, 60_000);

describe('a backup', () => {
  let done, open, before, after;
  beforeAll(async () => {
    done = await approve('backed-up');
    open = (await clerk.do('crm:refund', { order: 'open' })).body;
    before = (await verifySystem(through(owner))).signed;
    await run(['backup', path('backup'), '--data', system.data]);
    succeeded(await owner.post(`/v1/queue/${open.approval}/approve`));
    await eventually(() => sent('open').length === 1);
    after = (await verifySystem(through(owner))).signed;
  }, 60_000);

  async function expectRestored(url, token) {
    const restored = new Client(url, token.trim());
    for (const old of [owner, clerk]) expect((await old.via(url).get('/v1/status')).status).toBe(401);
    await eventually(async () => (await stateOf(restored, open.id)) === 'unknown');
    expect((await restored.get(`/v1/actions/${done}`)).body).toEqual(
      (await owner.get(`/v1/actions/${done}`)).body,
    );
    expect((await restored.post('/v1/sessions', { agent: 'clerk', task: 'Go on' })).body.detail).toMatch(
      /paused/,
    );
    succeeded(await restored.post('/v1/resume'));
    succeeded(await (await restored.spawn('clerk')).do('crm:note', { order: 'resumed' }));
    expect(sent('resumed').at(-1).headers.authorization).toBe(`Bearer ${CRM_SECRET}`);
    expect([sent('open').length, sent('backed-up').length]).toEqual([1, 1]);

    expect((await verifySystem(through(restored), { earlier: before })).approved).toBeGreaterThan(0);
    await expect(verifySystem(through(restored), { earlier: after })).rejects.toThrow(
      /History was (rewritten|shortened)/,
    );
  }

  test('is private, overwrites nothing, and is refused when damaged', async () => {
    expect(statSync(path('backup')).mode & 0o777).toBe(0o600);
    const whole = readFileSync(path('backup'));
    writeFileSync(path('cut'), whole.subarray(0, -4));
    expect(
      await Promise.all([
        operator(['backup', path('backup'), '--data', system.data]),
        operator(['restore', path('cut'), '--data', path('unused')]),
        operator(['restore', path('charter/charter.yaml'), '--data', path('unused')]),
        operator(['restore', path('backup'), '--data', system.data]),
      ]),
    ).toMatchObject(['exists', 'not a whole backup', 'not a whole backup', 'is in use'].map(failure));
    expect(statSync(path('unused'), { throwIfNoEntry: false })).toBeUndefined();
  }, 60_000);

  test('comes back in a data folder: paused, with nothing brought back to life', async () => {
    const data = path('restored');
    await interruptRestore(path('backup'), `sqlite:${join(data, 'log.db')}`);
    await run(['restore', path('backup'), '--data', data]);
    expect(await operator(['restore', path('backup'), '--data', data])).toMatchObject(failure('not empty'));
    const server = await startCharter({ dir: system.dir, data, cwd: system.home, env: system.env });
    cleanUp.defer(server.kill);
    await server.ready();
    await expectRestored(server.url, readFileSync(join(data, 'owner.token'), 'utf8'));
    await server.kill();
  }, 60_000);

  test("comes back in a cluster from a pipe, and the cluster's own backup leaves an approved action unknown", async () => {
    const databaseUrl = await newDatabase();
    const stores = { databaseUrl, logUrl: databaseUrl, data: path('restored-cluster') };
    await run(['keys', 'extract', path('backup'), join(stores.data, 'keys')]);
    const { stdout } = await operator(['restore', '-'], settingsOf(stores), readFileSync(path('backup')));
    const cluster = await serveCluster(stores);
    await expectRestored(cluster.urls[0], stdout);

    const restored = new Client(cluster.urls[0], stdout.trim());
    const { id, approval } = (await (await restored.spawn('clerk')).do('crm:refund', { order: 'cut' })).body;
    succeeded(await restored.post(`/v1/queue/${approval}/approve`));
    await eventually(async () => (await stateOf(restored, id)) === 'done');
    await run(['backup', path('later')], settingsOf(stores));
    await cluster.stop('kill');
    cutAfterApproval(path('later'), id);

    // The read models stay, and are ahead of the backup.
    const again = { ...stores, logUrl: await newEsdb() };
    await interruptRestore(path('later'), again.logUrl);
    const token = await run(['restore', path('later')], settingsOf(again));
    const next = await serveCluster(again);
    const client = new Client(next.urls[0], token.trim());
    await eventually(async () => expect(await stateOf(client, id)).toBe('unknown'));
    expect(sent('cut')).toHaveLength(1);
    await verifySystem(through(client));
    await next.stop('kill');
  }, 180_000);
});

const linesOf = (file) => gunzipSync(readFileSync(file)).toString().trim().split('\n');

/** Leaves a log as a restore would that was killed after its first few events. */
async function interruptRestore(file, logUrl) {
  const [{ id }, ...lines] = linesOf(file).map((line) => JSON.parse(line));
  const store = await openEventStore(logUrl);
  const intake = await store.receive(`backup ${id}`);
  await intake.load(
    lines
      .slice(0, 6)
      .map(({ record }) => ({ ...record, content: record.content && Buffer.from(record.content, 'base64') })),
  );
  await store.close();
}

/** Makes it the backup that would have been taken just after this action was approved. */
function cutAfterApproval(file, id) {
  const lines = linesOf(file);
  const last = lines.findIndex((line) => line.includes('"approval.granted"') && line.includes(id));
  const kept = lines.filter((line, index) => index <= last || !/^{"(record|bookmarks)"/.test(line));
  writeFileSync(file, gzipSync(kept.join('\n')));
}

test('a log copied from SQLite to PostgreSQL to EventStoreDB gives the same queue and why, and repeats nothing', async () => {
  const id = await approve('copied');
  const waiting = (await clerk.do('crm:refund', { order: 'waiting' })).body;
  const answers = (client) =>
    Promise.all(
      ['/v1/queue', `/v1/why/${id}`, `/v1/actions/${id}`].map((at) => client.get(at).then(succeeded)),
    );
  const expected = await answers(owner);
  expect(expected[0].items).toMatchObject([{ id: waiting.approval }]);
  const calls = upstream.calls.length;

  const databaseUrl = await newDatabase();
  const postgres = { databaseUrl, logUrl: databaseUrl, data: path('cluster') };
  const esdb = { ...postgres, logUrl: await newEsdb() };
  const keys = join(postgres.data, 'keys');
  const copy = ['log', 'copy', '--data', system.data, '--keys', keys, '--to'];
  expect(await operator([...copy, databaseUrl])).toMatchObject(failure('is in use'));
  await system.stopService('all');
  expect(await operator([...copy, esdb.logUrl])).toMatchObject(failure('--database'));
  await run(['cluster', 'init', keys]);
  await run([...copy, databaseUrl]);
  expect(statSync(join(keys, 'content.key')).mode & 0o777).toBe(0o644);

  const first = await serveCluster(postgres);
  expect(await answers(owner.via(first.urls[0]))).toEqual(expected);
  await run(['log', 'copy', '--to', esdb.logUrl], settingsOf(postgres));
  expect((await clerk.via(first.urls[0]).do('crm:note', { order: 'sealed' })).body.detail).toMatch(/sealed/);
  await first.stop('kill');

  const [url] = (await serveCluster(esdb)).urls;
  expect(await answers(owner.via(url))).toEqual(expected);
  succeeded(await owner.via(url).post(`/v1/queue/${waiting.approval}/approve`));
  expect((await clerk.via(url).get(`/v1/actions/${waiting.id}?wait=20`)).body.state).toBe('done');
  expect(upstream.calls.slice(calls)).toMatchObject([
    { url: '/orders/waiting/refunds', headers: { authorization: `Bearer ${CRM_SECRET}` } },
  ]);
}, 180_000);
