import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { createTestDatabase } from '../../../infra/local/postgres.mjs';
import { createKeys, KEY_FILES, openVault, rotateKey, Signer, Verifier } from './index.ts';

let dir, keysDir, undo;

beforeEach(() => {
  dir = fs.mkdtempSync(join(tmpdir(), 'charter-vault-'));
  undo = [() => fs.rmSync(dir, { recursive: true })];
  createKeys((keysDir = join(dir, 'keys')));
});

afterEach(async () => {
  for (const step of undo.reverse()) await step();
});

async function newUrl(dialect) {
  if (dialect === 'sqlite') return `sqlite:${join(dir, `${crypto.randomUUID()}.db`)}`;
  const { url, drop } = await createTestDatabase();
  undo.push(drop);
  return url;
}

async function open(url) {
  const vault = await openVault(url);
  undo.push(() => vault.close());
  return vault;
}

const readKey = (file) => fs.readFileSync(join(keysDir, file), 'utf8');
const ids = (length) => Array.from({ length }, (_, index) => `id-${index}`);

describe.each(['sqlite', 'postgres'])('on %s', (dialect) => {
  let url, vault;
  beforeEach(async () => {
    url = await newUrl(dialect);
    [vault] = await Promise.all([open(url), open(url), open(url)]);
  });

  test('racing replicas agree on every content key', async () => {
    const [one, other] = [vault, await open(url)].map((each) => each.contentKeys(keysDir));
    const ensure = (keys, list) =>
      Promise.all(list.map(async (id) => (await keys.ensure(id)).toString('hex')));
    const [first, second] = await Promise.all([ensure(one, ids(1100)), ensure(other, ids(1100).reverse())]);
    expect(second.reverse()).toEqual(first);
    expect(new Set(first).size).toBe(1100);
    expect((await other.find('id-7')).toString('hex')).toBe(first[7]);
  });

  test('a destroyed key is gone for every replica, and writing does not bring one back', async () => {
    const [one, other] = [vault, await open(url)].map((each) => each.contentKeys(keysDir));
    const key = await one.ensure('a');
    await other.destroy('a');
    expect(await one.find('a')).toBeUndefined();
    const throwAway = await other.ensure('a');
    expect(throwAway).toHaveLength(32);
    expect(throwAway).not.toEqual(key);
    expect(await other.find('a')).toBeUndefined();
  });

  test('a lost vault or key file is an error, and never passes for erased content', async () => {
    await expect(vault.contentKeys(keysDir).find('a')).rejects.toThrow(/Restore the vault/);
    await vault.contentKeys(keysDir).ensure('a');
    await (await vault.secrets({ keysDir, env: {} })).set('crm', 'long-enough');
    const [restarted, wrong] = [await open(url), join(dir, 'wrong')];
    expect(() => restarted.contentKeys(wrong)).toThrow(/content.key is missing/);
    createKeys(wrong);
    expect(() => restarted.contentKeys(wrong)).toThrow(/content.key lacks key/);
    await expect(restarted.secrets({ keysDir: wrong, env: {} })).rejects.toThrow(/secrets.key lacks key/);
  });

  test('after rotating and re-wrapping, the old keys can be dropped', async () => {
    const keys = vault.contentKeys(keysDir);
    const [key] = await Promise.all(ids(600).map((id) => keys.ensure(id)));
    await keys.destroy('id-1');
    await (await vault.secrets({ keysDir, env: {} })).set('crm', 'long-enough');
    for (const kind of ['content', 'secrets']) rotateKey(keysDir, kind);
    await keys.ensure('made-under-the-new-key');
    expect([await vault.rewrap(keysDir, 'content'), await vault.rewrap(keysDir, 'secrets')]).toEqual([
      599, 1,
    ]);
    for (const file of ['content.key', 'secrets.key']) {
      fs.writeFileSync(join(keysDir, file), readKey(file).split('\n')[0]);
    }
    const restarted = await open(url);
    expect(await restarted.contentKeys(keysDir).find('id-0')).toEqual(key);
    expect(await keys.find('id-1')).toBeUndefined();
    expect(await (await restarted.secrets({ keysDir, env: {} })).get('crm')).toBe('long-enough');
  });

  test('a dump moves to the other store still encrypted, and revives nothing', async () => {
    const keys = vault.contentKeys(keysDir);
    const [key] = await Promise.all(ids(600).map((id) => keys.ensure(id)));
    await keys.destroy('id-1');
    await (await vault.secrets({ keysDir, env: {} })).set('crm', 'long-enough');
    const dump = JSON.stringify(await Array.fromAsync(vault.dump()));
    for (const plain of [key.toString('base64'), btoa('long-enough')]) expect(dump).not.toContain(plain);

    const target = await open(await newUrl(dialect === 'sqlite' ? 'postgres' : 'sqlite'));
    const moved = target.contentKeys(keysDir);
    await moved.destroy('id-2');
    await target.load(JSON.parse(dump));
    expect(await target.load(vault.dump())).toBe(601);
    expect(await Promise.all(ids(3).map((id) => moved.find(id)))).toEqual([key, undefined, undefined]);
    expect(await (await target.secrets({ keysDir, env: {} })).get('crm')).toBe('long-enough');

    await Promise.all([keys.ensure('clash'), moved.ensure('clash')]);
    await expect(target.load(vault.dump())).rejects.toMatchObject({ code: 'conflict' });
  });

  test("another replica's changes arrive, and old values stay concealed", async () => {
    const one = await vault.secrets({ keysDir, env: {} });
    const other = await (await open(url)).secrets({ keysDir, env: {} });
    await one.set('crm-token', 'first-value\r\n');
    expect(await other.get('crm-token')).toBe('first-value');
    await one.set('crm-token', 'second-value');
    while (!other.redactor.contains('second-value')) await sleep(20);
    expect(await other.get('crm-token')).toBe('second-value');
    await other.delete('crm-token');
    expect(await other.get('crm-token')).toBeUndefined();
    expect(other.redactor.redact('first-value second-value')).toBe('[redacted] [redacted]');
    await expect(other.delete('crm-token')).rejects.toMatchObject({ code: 'not-found' });
  });
});

test('the environment comes before the folder, and the folder before the vault', async () => {
  const vault = await open(await newUrl('sqlite'));
  const stored = await vault.secrets({ keysDir, env: {} });
  for (const name of ['crm-token', 'mounted', 'stored']) await stored.set(name, `vault-${name}`);
  const folder = join(dir, 'mount');
  fs.mkdirSync(join(folder, '..data'), { recursive: true });
  fs.writeFileSync(join(folder, '..data/value'), '\ufefffolder-mounted\r\n');
  fs.symlinkSync('..data/value', join(folder, 'MOUNTED'));
  fs.writeFileSync(join(folder, 'crm-token'), 'folder-crm-token');
  const env = { CHARTER_SECRET_CRM_TOKEN: 'env-crm-token', CHARTER_SECRET_STORED: '', HOME: '/home/someone' };
  const secrets = await vault.secrets({ keysDir, env, folder });

  expect(await secrets.list(['crm-token', 'absent'])).toEqual([
    { name: 'absent', source: 'missing' },
    { name: 'crm-token', source: 'environment' },
    { name: 'mounted', source: 'folder' },
    { name: 'stored', source: 'vault' },
  ]);
  const values = await Promise.all(['crm-token', 'mounted', 'stored'].map((name) => secrets.get(name)));
  expect(values).toEqual(['env-crm-token', 'folder-mounted', 'vault-stored']);
  for (const value of [...values, 'folder-crm-token', 'vault-crm-token']) {
    expect(secrets.redactor.contains({ value })).toBe(true);
    expect(inspect(secrets, { depth: 4 })).not.toContain(value);
  }
  await expect(secrets.set('crm-token', 'long-enough')).rejects.toThrow(/CHARTER_SECRET_CRM_TOKEN/);
  await expect(secrets.set('mounted', 'long-enough')).rejects.toThrow(/mounted secrets folder/);
  await expect(secrets.set('new', 'short')).rejects.toThrow(/at least 8/);
  await expect(vault.secrets({ keysDir, env, folder: join(dir, 'typo') })).rejects.toThrow(
    /typo cannot be read/,
  );

  fs.writeFileSync(join(folder, '..data/value'), 'folder-remounted');
  while ((await secrets.get('mounted')) !== 'folder-remounted') await sleep(20);
});

test("a destroyed key leaves no copy in SQLite's files", async () => {
  const vault = await open(`sqlite:${join(dir, 'store/vault.db')}`);
  const keys = vault.contentKeys(keysDir);
  await Promise.all(ids(300).map((id) => keys.ensure(id)));
  const [{ id, value }] = await Array.fromAsync(vault.dump());
  const onDisk = () =>
    fs
      .readdirSync(join(dir, 'store'))
      .some((file) => fs.readFileSync(join(dir, 'store', file)).includes(value, 'base64'));
  expect(onDisk()).toBe(true);
  await keys.destroy(id);
  expect(onDisk()).toBe(false);
});

describe('key files', () => {
  test('they are private, and creating them again changes nothing', () => {
    const before = KEY_FILES.map(readKey);
    fs.rmSync(join(keysDir, 'signing.pub'));
    createKeys(keysDir);
    expect(KEY_FILES.map(readKey)).toEqual(before);
    expect(fs.readdirSync(keysDir).sort()).toEqual([...KEY_FILES]);
    for (const file of KEY_FILES) expect(fs.statSync(join(keysDir, file)).mode & 0o777).toBe(0o600);
  });

  test('a lost or damaged signing key is named, not replaced', () => {
    fs.writeFileSync(join(keysDir, 'signing.key'), readKey('content.key'));
    expect(() => Signer.load(keysDir)).toThrow(/signing.key must hold Ed25519 keys/);
    fs.rmSync(join(keysDir, 'signing.key'));
    expect(() => createKeys(keysDir)).toThrow(/signing.key is missing/);
  });

  test('signatures verify across a rotation, with the public keys alone', () => {
    const verifier = Verifier.load(keysDir);
    const before = Signer.load(keysDir).sign('{"a":1}');
    rotateKey(keysDir, 'signing');
    fs.writeFileSync(
      join(keysDir, 'signing.pub'),
      `\ufeff${readKey('signing.pub').replaceAll('\n', '\r\n')}`,
    );
    const after = Signer.load(keysDir).sign('{"a":1}');
    fs.rmSync(join(keysDir, 'signing.key'));
    expect(after.key).not.toBe(before.key);
    expect([after, before].map((signed) => verifier.verify(signed))).toEqual([true, true]);
    for (const change of [
      { statement: '{"a":2}' },
      { key: before.key },
      { key: 'other' },
      { signature: '!' },
    ]) {
      expect(verifier.verify({ ...after, ...change })).toBe(false);
    }
  });
});
