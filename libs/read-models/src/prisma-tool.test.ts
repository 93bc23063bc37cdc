import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, test } from '@jest/globals';

const root = fs.mkdtempSync(join(tmpdir(), 'charter-prisma-'));
const prisma = join(root, 'services/shop/prisma');
fs.mkdirSync(prisma, { recursive: true });
fs.symlinkSync(resolve('node_modules'), join(root, 'node_modules'));
afterAll(() => fs.rmSync(root, { recursive: true }));

const run = (...args) => promisify(execFile)(process.execPath, ['tools/prisma.mjs', ...args, '--root', root]);
const model = (columns) => fs.writeFileSync(join(prisma, 'models.prisma'), `model Item {\n${columns}\n}\n`);

test('models, migrations and clients stay in step', async () => {
  model('id String @id');
  await run('migrate', 'shop', 'first');
  model('id String @id\nnote String?');
  await expect(run('generate')).rejects.toThrow(/models of shop differ from its migrations/);

  await run('migrate', 'services/shop', 'note');
  expect(fs.readFileSync(join(prisma, 'migrations/0002_note/postgres.sql'), 'utf8')).toMatch(
    /ADD COLUMN\s+"note" TEXT COLLATE "C"/,
  );
  model('id String @id\r\n/// A comment needs no migration.\r\nnote String?');
  await Promise.all([run('generate'), run('generate')]);
  const generated = join(root, 'libs/read-models/src/generated/migrations.ts');
  expect(fs.readFileSync(generated, 'utf8')).toMatch(/shop\/0001_first.*shop\/0002_note/s);
  const { ino } = fs.statSync(generated);
  await run('generate');
  expect(fs.statSync(generated).ino).toBe(ino);

  await run('migrate', 'shop', 'all', '--initial');
  expect(fs.readdirSync(join(prisma, 'migrations')).sort()).toEqual(['0001_all', 'migrated.prisma']);
});

test('what the bulk writer cannot honour is refused', async () => {
  model('id String @id\ncount Int @default(0)');
  await expect(run('generate')).rejects.toThrow(
    /Model Item in services\/shop.* has "count Int @default\(0\)"/,
  );
});
