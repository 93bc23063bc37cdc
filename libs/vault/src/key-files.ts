import { createPrivateKey, createPublicKey, generateKeyPairSync, randomBytes, randomUUID } from 'node:crypto';
import type { KeyObject } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { Problem } from '@charter/contracts';
import { PEM } from '@charter/proofs';

export type KeyName = 'content' | 'secrets' | 'signing';

/** Each holds one or more keys, newest first. They are separate so that a service gets only what it needs. */
export const KEY_FILES = ['content.key', 'secrets.key', 'signing.key', 'signing.pub'] as const;
type KeyFile = (typeof KEY_FILES)[number];
export type KeyTexts = Record<KeyFile, string>;

const RESTORE = 'Restore it from a backup, or mount the folder that holds it.';

/** Makes the key files that are missing. Racing processes end up with the same keys. */
export function createKeys(dir: string): void {
  fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
  const has = (file: KeyFile): boolean => fs.existsSync(join(dir, file));
  if (has('signing.pub') && !has('signing.key')) {
    throw new Problem(
      'invalid',
      `${join(dir, 'signing.key')} is missing, though signing.pub exists. ${RESTORE}`,
    );
  }
  for (const name of ['content', 'secrets', 'signing'] as const) {
    if (!has(`${name}.key`)) write(join(dir, `${name}.key`), newKey(name), linkUnlessPresent);
  }
  if (!has('signing.pub')) {
    write(
      join(dir, 'signing.pub'),
      readSigningKeys(dir, 'signing.key').map(publicPem).join(''),
      linkUnlessPresent,
    );
  }
}

/** Puts a new key first and keeps the old ones, which still open and verify what they sealed and signed. */
export function rotateKey(dir: string, name: KeyName): void {
  const prepend = (file: KeyFile, key: string): void =>
    write(join(dir, file), key + read(dir, file), fs.renameSync);
  read(dir, `${name}.key`);
  // Two rotations at once could drop a key that has already been used.
  const lock = join(dir, 'rotation.lock');
  try {
    fs.writeFileSync(lock, '', { flag: 'wx' });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    throw new Problem('conflict', `Another rotation is under way. If none is, delete ${lock}.`);
  }
  try {
    const key = newKey(name);
    // Verifiers must be able to find a key before anything is signed with it.
    if (name === 'signing') prepend('signing.pub', publicPem(createPrivateKey(key)));
    prepend(`${name}.key`, key);
  } finally {
    fs.rmSync(lock);
  }
}

export function readKeys(dir: string): KeyTexts {
  return Object.fromEntries(KEY_FILES.map((file) => [file, read(dir, file)])) as KeyTexts;
}

/** Adds the keys that the folder lacks, behind its own. A folder that has them all is not written to. */
export function adoptKeys(dir: string, texts: KeyTexts): void {
  for (const file of KEY_FILES) {
    const path = join(dir, file);
    const keysIn = (text: string): string[] =>
      text.replaceAll('\r', '').match(file.startsWith('signing') ? PEM : /\S+/g) ?? [];
    const held = fs.existsSync(path) ? keysIn(read(dir, file)) : [];
    const lacking = keysIn(texts[file]).filter((key) => !held.includes(key));
    if (lacking.length === 0) continue;
    try {
      fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
      write(path, [...held, ...lacking].join('\n'), fs.renameSync);
    } catch (error) {
      throw new Problem(
        'invalid',
        `${path} lacks a key and cannot be written (${(error as NodeJS.ErrnoException).code}). If it is mounted, add a backup's keys to its source with \`charter keys extract\`.`,
      );
    }
  }
}

export function readWrappingKeys(dir: string, file: 'content.key' | 'secrets.key'): [Buffer, ...Buffer[]] {
  const lines = read(dir, file).split(/\s+/);
  if (!lines.every((line) => /^[\w+/-]{43}=?$/.test(line))) {
    throw new Problem(
      'invalid',
      `${join(dir, file)} must hold 32-byte keys in base64, one a line. ${RESTORE}`,
    );
  }
  return lines.map((line) => Buffer.from(line, 'base64')) as [Buffer];
}

export function readSigningKeys(
  dir: string,
  file: 'signing.key' | 'signing.pub',
): [KeyObject, ...KeyObject[]] {
  const blocks = read(dir, file).match(PEM) ?? [];
  const damaged = (): Problem =>
    new Problem('invalid', `${join(dir, file)} must hold Ed25519 keys in PEM form. ${RESTORE}`);
  let keys: KeyObject[];
  try {
    keys = blocks.map((pem) => (file === 'signing.key' ? createPrivateKey(pem) : createPublicKey(pem)));
  } catch {
    throw damaged();
  }
  if (keys.length === 0 || keys.some((key) => key.asymmetricKeyType !== 'ed25519')) throw damaged();
  return keys as [KeyObject];
}

export function publicPem(privateKey: KeyObject): string {
  return createPublicKey(privateKey).export({ type: 'spki', format: 'pem' }) as string;
}

function newKey(name: KeyName): string {
  if (name !== 'signing') return `${randomBytes(32).toString('base64')}\n`;
  return generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }) as string;
}

function read(dir: string, file: KeyFile): string {
  const path = join(dir, file);
  if (!fs.existsSync(path)) throw new Problem('invalid', `The key file ${path} is missing. ${RESTORE}`);
  return fs.readFileSync(path, 'utf8').trim();
}

/** The file appears whole or not at all, and is on disk before anything is sealed with it. */
function write(path: string, text: string, place: (from: string, to: string) => void): void {
  const draft = `${path}.${randomUUID()}`;
  try {
    fs.writeFileSync(draft, `${text.trim()}\n`, { mode: 0o600, flush: true });
    // Compose mounts a file with its mode, for containers that run as other users.
    if (fs.existsSync(path)) fs.chmodSync(draft, fs.statSync(path).mode);
    place(draft, path);
  } finally {
    fs.rmSync(draft, { force: true });
  }
  if (process.platform === 'win32') return;
  const folder = fs.openSync(dirname(path), 'r');
  fs.fsyncSync(folder);
  fs.closeSync(folder);
}

function linkUnlessPresent(from: string, to: string): void {
  try {
    fs.linkSync(from, to);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}
