import { createPublicKey } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { verifyExport, verifyReceipt } from '@charter/replay';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { eventually, succeeded } from '../support/system.ts';
import { exportOf, verifySystem } from '../support/verify.ts';
import { useShop } from './shop.ts';

const it = useShop();
const run = (line, options?) => it.system.cli(line.split(' '), options);
const read = (file) => readFileSync(join(it.system.home, file), 'utf8');
const write = (file, text) => writeFileSync(join(it.system.home, file), text);
const exported = async (query = '') => (await Array.fromAsync(exportOf(it.carol, query))).join('');
const receiptOf = async (id) => succeeded(await it.carol.get(`/v1/actions/${id}/receipt`));
const erase = (id, who = it.louis) => who.post('/v1/erasures', { id });
const end = async ({ id }) => succeeded(await it.louis.delete(`/v1/sessions/${id}`));

async function approved(session, action, args) {
  const { id, approval } = (await session.do(action, args)).body;
  succeeded(await it.approve(it.alice, approval));
  expect((await it.ended(id)).state).toBe('done');
  return id;
}

let keys;
let monday;
beforeAll(async () => {
  write('key.pem', (await run('audit key')).stdout);
  keys = [createPublicKey(read('key.pem'))];
  monday = succeeded(await it.carol.get('/v1/audit/checkpoint'));
  write('monday.json', JSON.stringify(monday, null, 2));
});

describe('guarantee 11: provable offline', () => {
  test('an export of every kind of authorisation verifies, over several pages', async () => {
    const clerk = await it.system.spawn('clerk', { budget: 1 });
    const child = await clerk.spawn('helper', { permissions: ['crm:lookup:*'] });
    const cashier = await it.system.spawn('cashier');
    succeeded(await child.do('crm:lookup', { name: 'Zoë' }, 'once'));
    succeeded(await cashier.do('crm:refund', { order: '1', amount: 1500 }, 'limited'));
    await approved(cashier, 'crm:refund', { order: '2', amount: 1500, salt: 'x' });
    await approved(clerk, 'crm:send', { to: 'ann', text: '\u2028 😀' });
    expect((await clerk.do('crm:purge', { what: 'all' })).status).toBe(403);
    for (let round = 0; round < 10; round++)
      await Promise.all(Array.from({ length: 46 }, (_, order) => clerk.do('crm:order', { order })));

    expect((await run('audit export log.jsonl', { token: it.carol.token })).code).toBe(0);
    expect(read('log.jsonl')).toContain('"name":"Zoë');
    const { json, code } = await run('verify log.jsonl --key key.pem --checkpoint monday.json --json', {
      token: null,
    });
    expect(json).toMatchObject({
      ok: true,
      actions: 464,
      approved: 2,
      notDerived: { count: 0 },
      extends: monday.size,
    });
    expect(json.events).toBeGreaterThan(900);
    expect(code).toBe(0);
  });

  test('the command names the first record that fails, and reads a file that Windows saved', async () => {
    const text = read('log.jsonl');
    write('edited.jsonl', text.replace('"order":"1"', '"order":"9"'));
    write('windows.jsonl', Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}\r\n`, 'utf16le'));
    const [edited, windows] = await Promise.all(
      ['edited', 'windows'].map((name) => run(`verify ${name}.jsonl --key key.pem`)),
    );
    const line = text.split('\n').findIndex((one) => one.includes('"order":"1"')) + 1;
    expect(edited.stdout).toMatch(
      new RegExp(`failed at line ${line}: action.authorised of act_.*\n.*content was edited`),
    );
    expect([edited.code, windows.code]).toEqual([1, 0]);
  });

  test('an export without content says what it could not re-derive', async () => {
    await run('audit export bare.jsonl --no-content');
    expect(read('bare.jsonl')).not.toContain('"order":"1"');
    expect(await verifyExport([read('bare.jsonl')], { keys })).toMatchObject({
      ok: true,
      actions: 464,
      notDerived: { count: 2 },
    });
  });

  test('a period holds only what bears on it, and still extends an earlier checkpoint', async () => {
    const clerk = await it.system.spawn('clerk');
    const { id, approval } = (await clerk.do('crm:send', { to: 'ann', text: 'Before' })).body;
    const earlier = succeeded(await it.carol.get('/v1/audit/checkpoint'));
    const since = new Date().toISOString();
    await it.approve(it.alice, approval);
    await it.ended(id);
    succeeded(await clerk.do('crm:note', { path: 'during', text: 'During' }));
    await receiptOf(id);
    const until = new Date().toISOString();
    succeeded(await clerk.do('crm:note', { path: 'after' }));

    const text = await exported(`since=${since}&until=${until}&earlier=${earlier.size}`);
    const finding = await verifyExport([text], { keys, earlier: earlier.checkpoint });
    expect(finding).toMatchObject({ ok: true, actions: 2, period: { since, until }, extends: earlier.size });
    expect(text).toContain('During');
    expect(text).not.toMatch(/Before|note:after|lookup:Zoë/);
    const unstated = await verifyExport([text.slice(text.indexOf('\n'))], { keys });
    expect(unstated).toMatchObject({ ok: false, reason: expect.stringMatching(/leaves out/) });
    expect((await it.carol.get(`/v1/audit/export?since=${until}&until=${since}`)).status).toBe(400);
  });

  test('a checkpoint proves that it extends an earlier one', async () => {
    write('tuesday.json', (await run('audit checkpoint --checkpoint monday.json')).stdout);
    const { json } = await run('verify tuesday.json --key key.pem --checkpoint monday.json --json');
    expect(json).toMatchObject({ ok: true, extends: monday.size });
    expect((await it.carol.get('/v1/audit/checkpoint?earlier=99999999')).status).toBe(409);
  });

  test('only an auditor or executive of every workspace exports', async () => {
    await it.change({ members: 'dana: { tier: auditor, workspaces: [sales, support] }' });
    for (const who of [it.alice, await it.system.member('dana'), await it.system.spawn('reader')])
      expect((await who.get('/v1/audit/export')).status).toBe(403);
    expect((await it.carol.get('/v1/audit/export?cursor=made.up')).status).toBe(400);
  });
});

const plan = async (more = {}) =>
  succeeded(
    await it.louis.post('/v1/plans', { files: (await it.louis.get('/v1/charter')).body.files, ...more }),
  );

test('a plan over several pages shows its progress, to its caller alone', async () => {
  const progress = (who) => who.get('/v1/progress/mine');
  const gauge = await eventually(async () => {
    let seen, over;
    const planning = plan({ watch: 'mine' }).finally(() => (over = true));
    while (!over && !seen) {
      const [own, other] = await Promise.all([progress(it.louis), progress(it.alice)]);
      expect(other.status).toBe(404);
      if (own.body.actions > 0) seen = own.body;
    }
    await planning;
    return seen ?? false;
  });
  expect(gauge.done / gauge.total).toBeGreaterThan(0);
  expect((await progress(it.louis)).status).toBe(404);
});

describe('a receipt', () => {
  test('proves one action and its chain of authority, and shows no other', async () => {
    const clerk = await it.system.spawn('clerk', { task: 'A private task' });
    const child = await clerk.spawn('helper', { permissions: ['crm:send:*', 'crm:note:*'] });
    const other = (await child.do('crm:note', { path: 'elsewhere' })).body.id;
    const id = await approved(child, 'crm:send', { to: 'ann', text: 'Hello' });

    const { stdout } = await run(`receipt ${id}`);
    write('receipt.json', stdout);
    expect(stdout).not.toMatch(new RegExp(`${other}|elsewhere|private task`));
    expect(stdout.length).toBeLessThan(12_000);
    expect((await run('verify receipt.json --key key.pem --json')).json).toMatchObject({
      ok: true,
      state: 'done',
      args: { text: 'Hello' },
      result: { ok: true },
      sessions: [{ id: clerk.id }, { id: child.id }],
      grant: { scope: 'crm:send:ann', approvedBy: 'member:alice' },
    });

    const receipt = JSON.parse(stdout);
    const forgeries = [
      JSON.parse(stdout.replace('Hello', 'Howdy')),
      { ...receipt, receipt: other },
      { ...receipt, checkpoint: monday.checkpoint },
      ...[0, 1, 3, 4].map((at) => ({ ...receipt, records: receipt.records.toSpliced(at, 1) })),
    ];
    for (const forged of forgeries) expect(verifyReceipt(forged, { keys }).ok).toBe(false);
    expect(verifyReceipt(await receiptOf(other), { keys })).toMatchObject({
      ok: true,
      grant: { scope: 'crm:note:*' },
    });
    for (const who of [it.sam, await it.system.spawn('reader')])
      expect((await who.get(`/v1/actions/${id}/receipt`)).status).toBe(404);
  });

  test('can be had for an old action, a denied one, and one under an approved request', async () => {
    const old = /"id":"(act_\w+)"/.exec(read('log.jsonl'))[1];
    expect(verifyReceipt(await receiptOf(old), { keys })).toMatchObject({ ok: true, state: 'done' });

    const reader = await it.system.spawn('reader');
    const note = async () => receiptOf((await reader.do('crm:note', { path: 'a' })).body.id);
    expect(verifyReceipt(await note(), { keys })).toMatchObject({
      ok: true,
      state: 'denied',
      grant: undefined,
    });
    const { approval } = succeeded(
      await reader.post('/v1/requests', { permission: 'crm:note:a', reason: 'Please' }),
    );
    succeeded(await it.approve(it.alice, approval));
    const receipt = await note();
    expect(verifyReceipt(receipt, { keys })).toMatchObject({ ok: true, state: 'done' });
    expect(JSON.stringify(receipt)).toContain('approval.granted');
  });
});

describe('erasure', () => {
  test('removes content from every answer, also after a rebuild, and the log still verifies', async () => {
    it.crm.respond = () => ({ body: { patient: 'Lovelace' } });
    const clerk = await it.system.spawn('clerk', { task: 'Refund Lovelace' });
    const { id } = succeeded(await clerk.do('crm:refund', { order: '7', amount: 5, to: 'Lovelace' }));
    const before = await verifySystem(it.system);
    const paths = [`actions/${id}`, `why/${id}`, `actions/${id}/receipt`, 'sessions'];
    const showing = async () => {
      const replies = await Promise.all(paths.map((path) => it.louis.get(`/v1/${path}`)));
      const texts = [...replies.map((reply) => JSON.stringify(succeeded(reply))), await exported()];
      return texts.filter((text) => text.includes('Lovelace')).length;
    };
    expect(await showing()).toBe(5);
    const planned = await plan();

    expect((await erase(clerk.id)).body.detail).toMatch(/still live/);
    await end(clerk);
    expect((await erase(id)).body.detail).toContain(`erase ${clerk.id}`);
    expect((await erase(clerk.id, it.alice)).status).toBe(403);
    expect((await erase(clerk.id, it.system.as(it.system.owner, 'support'))).status).toBe(404);
    const erased = succeeded(await erase(clerk.id));
    expect(erased).toMatchObject({ erased: clerk.id, by: 'member:louis' });
    expect(succeeded(await erase(clerk.id))).toEqual(erased);

    await eventually(async () => expect(await showing()).toBe(0));
    succeeded(await it.louis.post('/v1/rebuild'));
    expect(await showing()).toBe(0);
    const after = await verifySystem(it.system, { earlier: before.signed });
    expect(after.notDerived.actions).toEqual([id]);
    expect(await plan()).toMatchObject({ actions: planned.actions - 1, unknown: 1, total: planned.total });
    expect(after.erased).toBeGreaterThanOrEqual(3);
    expect(verifyReceipt(await receiptOf(id), { keys })).toMatchObject({ ok: true, state: 'done' });
  });

  test('retention erases what is over, and waits for what is not', async () => {
    const [live, over] = await Promise.all([it.system.spawn('clerk'), it.system.spawn('clerk')]);
    const waiting = await it.system.spawn('clerk', { timeout: 2 });
    const pending = (await waiting.do('crm:send', { to: 'ann', text: 'Late' })).body;
    const [kept, gone] = await Promise.all(
      [live, over].map(async (one) => (await one.do('crm:order', { order: '1' })).body.id),
    );
    const argsOf = async (id) => (await it.louis.get(`/v1/actions/${id}`)).body.args;
    await it.change({ top: 'retention: 0.1s' });
    await eventually(async () => {
      const { items } = (await it.louis.get('/v1/sessions')).body;
      expect(items.find(({ id }) => id === waiting.id).state).toBe('timed-out');
    });
    await end(over);

    await eventually(async () => expect(await argsOf(gone)).toBeUndefined());
    expect([await argsOf(kept), await argsOf(pending.id)]).toMatchObject([{ order: '1' }, { text: 'Late' }]);
    succeeded(await it.alice.post(`/v1/queue/${pending.approval}/reject`));
    await eventually(async () => expect(await argsOf(pending.id)).toBeUndefined());
    expect(await exported()).toContain(`"key":"session-${over.id.slice(4)}","why":"retention"`);
    await verifySystem(it.system, { earlier: monday.checkpoint });
  });
});
