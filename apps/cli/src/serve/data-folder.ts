import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { Problem } from '@charter/contracts';
import { mounted } from './settings.ts';

/** A folder that already holds things may be one that others need, such as /tmp, so its mode is left alone. */
export function makePrivate(data: string): void {
  try {
    mkdirSync(data, { recursive: true, mode: 0o700 });
    if (readdirSync(data).length === 0 && statSync(data).uid === process.getuid?.()) chmodSync(data, 0o700);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Problem('invalid', `${data} cannot be the data folder (${code}). Choose another with --data.`);
  }
}

/**
 * Makes this process the folder's only user, until the function that it gives is called. The lock is SQLite's,
 * which the system releases however the process ends, so none is ever left behind.
 */
export async function lockDataFolder(data: string): Promise<() => void> {
  makePrivate(data);
  const { default: Database } = await import('better-sqlite3');
  const file = join(data, 'lock');
  writeFileSync(file, '', { flag: 'a', mode: 0o600 });
  const lock = new Database(file, { timeout: 0 });
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    if ((error as { code?: string }).code !== 'SQLITE_BUSY') throw error;
    throw new Problem(
      'conflict',
      `The data folder ${data} is in use by another \`charter serve\`. Stop that one, or choose another folder with --data.`,
    );
  }
  return () => void lock.close();
}

export function ownerTokenFile(data: string, env: NodeJS.ProcessEnv): string {
  return env.CHARTER_OWNER_TOKEN_FILE || join(data, 'owner.token');
}

/** The file is whole and durable before the log accepts its token, and of two racing replicas only one writes it. */
function createOwnerToken(data: string, file: string): void {
  makePrivate(data);
  const draft = `${file}.${randomBytes(8).toString('hex')}`;
  writeFileSync(draft, `chm_${randomBytes(32).toString('base64url')}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(draft);
  }
  const folder = openSync(data, 'r');
  fsyncSync(folder);
  closeSync(folder);
}

/** The first executive's token. */
export function ownerToken(data: string, env: NodeJS.ProcessEnv): string {
  const file = ownerTokenFile(data, env);
  if (!env.CHARTER_OWNER_TOKEN_FILE && !existsSync(file)) createOwnerToken(data, file);
  const token = mounted('The owner token setting', file);
  if (/^chm_[\w-]{43,}$/.test(token)) return token;
  throw new Problem(
    'invalid',
    `${file} must hold chm_ and then at least 32 random bytes, in base64url or hex.`,
  );
}
