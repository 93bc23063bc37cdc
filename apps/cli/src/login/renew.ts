import { mkdirSync, rmSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../exit.ts';
import { loginFile, savedLogin, saveLogin, type Login } from './saved.ts';

const MARGIN_MS = 30_000;
/** Longer than a renewal can take, so an older lock was left by a command that died. */
const ABANDONED_MS = 25_000;

function isDue({ renewal }: Login): boolean {
  return renewal?.refreshToken !== undefined && Date.now() > renewal.expiresAt - MARGIN_MS;
}

/** A provider may take a refresh token that is used twice as stolen, so commands renew one at a time. */
async function alone<Result>(work: () => Promise<Result>): Promise<Result> {
  const lock = `${loginFile()}.lock`;
  const unlock = (): void => rmSync(lock, { recursive: true, force: true });
  // With `recursive`, only the call that makes the folder gives its path.
  while (mkdirSync(lock, { recursive: true }) === undefined) {
    const since = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - since > ABANDONED_MS) unlock();
    await sleep(50);
  }
  return work().finally(unlock);
}

/** The login, with a new token from the identity provider if its own is about to expire. */
export async function renewed(login: Login): Promise<Login> {
  if (!isDue(login)) return login;
  return alone(async () => {
    const latest = savedLogin();
    if (latest?.url !== login.url) throw new Failure('You have since signed out. Run `charter login`.');
    if (!isDue(latest)) return latest;
    const next = { ...latest, ...(await (await import('./provider.ts')).refresh(latest.renewal!)) };
    saveLogin(next);
    return next;
  });
}
