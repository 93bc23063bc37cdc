import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Problem } from '@charter/contracts';
import { stateFolder } from '../login/data-folders.ts';
import { embeddedSettings, LOG_FILE, storeSettings, type Settings } from '../serve/settings.ts';
import { note, print } from '../terminal/output.ts';

/** The stores and keys that an operator's command works on. Only an embedded system has a data folder. */
export interface Installation extends Settings {
  data?: string;
}

export interface Where {
  data?: string;
}

/** The folder that --data names, else the cluster that the environment describes, else the default folder. */
export function locate(where: Where): Installation {
  const { env } = process;
  if (!where.data && (env.CHARTER_LOG_URL || env.CHARTER_LOG_URL_FILE)) return storeSettings(env);
  const data = resolve(where.data ?? stateFolder('charter'));
  return { ...embeddedSettings(data, env), data };
}

/** Opening a store creates it, so a mistyped folder has to be caught first. */
export function locateExisting(where: Where): Installation {
  const found = locate(where);
  if (!found.data || existsSync(join(found.data, LOG_FILE))) return found;
  throw new Problem(
    'not-found',
    `${found.data} holds no event log. Name the data folder with --data, or set CHARTER_LOG_URL for a cluster.`,
  );
}

/** Closes what it is given when `cleanUp` is disposed. */
export async function held<Resource extends { close(): Promise<void> }>(
  cleanUp: AsyncDisposableStack,
  opening: Promise<Resource>,
): Promise<Resource> {
  return cleanUp.adopt(await opening, (resource) => resource.close());
}

export async function withCleanUp(work: (cleanUp: AsyncDisposableStack) => Promise<void>): Promise<void> {
  const cleanUp = new AsyncDisposableStack();
  try {
    await work(cleanUp);
  } finally {
    await cleanUp.disposeAsync();
  }
}

/** A cluster's mounts are read-only, so there the token is the command's output. */
export function handOver({ data }: Installation, member: string, token: string): void {
  if (!data) {
    note(`This is the new token of ${member}. It is not shown again; give it to \`charter login\`.`);
    return print(token);
  }
  const file = join(data, 'owner.token');
  writeFileSync(file, `${token}\n`, { mode: 0o600, flush: true });
  print(`The new token of ${member} is in ${file}. Once Charter is serving: charter login < ${file}`);
}
