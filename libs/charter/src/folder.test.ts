import { execFileSync } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { hashFiles, readFolder, writeFolder } from './index.ts';

const TEXT = 'org: café\nmembers:\n  owner: { tier: executive }\n';
const naming = (document) => `${TEXT}integrations:\n  api: { kind: openapi, document: ${document} }\n`;
let base;
let dir;

beforeEach(() => {
  base = mkdtempSync(join(tmpdir(), 'charter-folder-'));
  dir = join(base, 'charter');
});
afterEach(() => rmSync(base, { recursive: true }));

function put(files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
}
const names = async () => Object.keys((await readFolder(dir)).files).sort();

test('only the files of a charter are read, under their standard names', async () => {
  const belonging = ['values.MD', 'Agents/bot/Soul.md', 'skills/a/SKILL.md', 'tests/a.yml', 'specs/api.json'];
  const others = ['.env', 'README.md', 'skills/a/run.sh', 'tests/.draft.yaml', 'specs/other.json'];
  put({
    'Charter.yml': naming('./specs/api.json'),
    ...Object.fromEntries([...belonging, ...others].map((path) => [path, ''])),
  });
  expect(await names()).toEqual([
    'VALUES.md',
    'agents/bot/SOUL.md',
    'charter.yaml',
    'skills/a/SKILL.md',
    'specs/api.json',
    'tests/a.yaml',
  ]);
});

test.each([
  ['CRLF', TEXT.replaceAll('\n', '\r\n')],
  ['a byte order mark', `\uFEFF${TEXT}`],
  ['UTF-16', Buffer.from(`\uFEFF${TEXT}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\uFEFF${TEXT}`, 'utf16le').swap16()],
])('a file saved with %s reads the same', async (_, content) => {
  put({ 'charter.yaml': content });
  expect(await readFolder(dir)).toEqual({ files: { 'charter.yaml': TEXT } });
});

test('a folder without a charter, or with two, says so', async () => {
  await expect(readFolder(dir)).rejects.toThrow(/no charter.yaml in .*charter init/);
  put({ 'charter.yaml': TEXT, 'charter.yml': TEXT });
  await expect(readFolder(dir)).rejects.toThrow(/Keep one/);
});

test.each(['../outside', '.env'])('%s is read neither by name nor through a link', async (path) => {
  put({ 'charter.yaml': naming(path), [path]: 'private' });
  expect(await names()).toEqual(['charter.yaml']);
  symlinkSync(path, join(dir, 'VALUES.md'));
  await expect(readFolder(dir)).rejects.toThrow(/VALUES.md is a link that leads out/);
});

test('a folder mounted from a Kubernetes ConfigMap is read', async () => {
  put({ '..2027_01_01/charter.yaml': TEXT });
  symlinkSync('..2027_01_01', join(dir, '..data'));
  symlinkSync('..data/charter.yaml', join(dir, 'charter.yaml'));
  expect(await names()).toEqual(['charter.yaml']);
});

test('a commit is given only when it holds exactly these files', async () => {
  const git = (...args) =>
    execFileSync(
      'git',
      ['-c', 'user.name=t', '-c', 'user.email=t@example.com', '-c', 'commit.gpgsign=false', ...args],
      {
        cwd: base,
        encoding: 'utf8',
        stdio: 'pipe',
      },
    ).trim();
  put({ 'charter.yaml': TEXT, '.gitignore': 'VALUES.md' });
  git('init');
  git('add', '.');
  git('commit', '-m', 'First');
  put({ '../elsewhere': '' });
  expect((await readFolder(dir)).commit).toBe(git('rev-parse', 'HEAD'));
  put({ 'charter.yaml': `${TEXT}#` });
  expect((await readFolder(dir)).commit).toBeUndefined();
  put({ 'charter.yaml': TEXT, 'VALUES.md': 'Ignored by Git' });
  expect((await readFolder(dir)).commit).toBeUndefined();
});

test('writing keeps the spelling on disk, deletes nothing and reads back the same', async () => {
  put({ 'Charter.yml': 'old', 'HEURISTICS.md': 'mine' });
  const files = { 'charter.yaml': TEXT, 'domains/a/VALUES.md': 'Be kind' };
  expect(await writeFolder(dir, files)).toEqual({ leftOver: ['HEURISTICS.md'] });
  expect(readFileSync(join(dir, 'Charter.yml'), 'utf8')).toBe(TEXT);
  expect(hashFiles((await readFolder(dir)).files)).toBe(hashFiles({ ...files, 'HEURISTICS.md': 'mine' }));
  expect(hashFiles(files)).not.toBe(hashFiles({ ...files, 'charter.yaml': '' }));
});

test.each(['../escaped', '.git/hooks/pre-commit', 'linked/inner/file'])(
  'nothing is written when one path is %s',
  async (path) => {
    mkdirSync(dir);
    symlinkSync('..', join(dir, 'linked'));
    await expect(writeFolder(dir, { 'charter.yaml': TEXT, [path]: '' })).rejects.toMatchObject({
      code: 'invalid',
    });
    expect([readdirSync(base), readdirSync(dir)]).toEqual([['charter'], ['linked']]);
  },
);
