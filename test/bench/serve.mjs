import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CHECKOUT, startCharter } from '../../infra/local/charter.mjs';
import { Client } from '../support/client.ts';

/** On the checkout's disk, since a temporary folder may be in memory, where fsync costs nothing. */
export function scratch(cleanUp) {
  mkdirSync(join(CHECKOUT, '.cache'), { recursive: true });
  const home = mkdtempSync(join(CHECKOUT, '.cache/bench-'));
  cleanUp.defer(() => rmSync(home, { recursive: true, force: true }));
  return home;
}

/**
 * Runs the built command with default settings. `charter` is the text of charter.yaml, or files by path. With
 * `cluster` (`{replicas}`) it runs on NATS and PostgreSQL. Gives `url`, `owner` (a client), `data` and `server`.
 */
export async function serve(cleanUp, { charter, env, cluster }) {
  const home = scratch(cleanUp);
  const [dir, data] = [join(home, 'charter'), join(home, 'data')];
  for (const [path, text] of Object.entries(
    typeof charter === 'string' ? { 'charter.yaml': charter } : charter,
  )) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  const options = { dir, data, cwd: home, env: { ...process.env, XDG_CONFIG_HOME: home, ...env } };
  const server = cluster
    ? await (await import('../../infra/local/cluster.mjs')).startCluster({ ...options, ...cluster })
    : await startCharter(options);
  cleanUp.defer(() => server.stop());
  await server.ready?.();
  const url = server.url ?? server.urls[0];
  return {
    url,
    home,
    dir,
    data,
    server,
    owner: new Client(url, readFileSync(join(data, 'owner.token'), 'utf8').trim()),
  };
}

export async function residentMiB(server) {
  const { child } = await server.start();
  return Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)])) / 1024;
}
