import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { CHECKOUT, main, startCharter } from '../../infra/local/charter.mjs';
import { Client, succeeded } from '../support/client.ts';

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
export async function serve(cleanUp, { charter, env, cluster, under, home = scratch(cleanUp) }) {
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
    : await startCharter({ ...options, under });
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

/** Runs `work`, and gives its seconds, what it gave, and the most memory that the server was seen to hold. */
export async function watched(server, work) {
  let peak = 0;
  const look = async () => (peak = Math.max(peak, await residentMiB(server)));
  const looking = setInterval(look, 500);
  const began = performance.now();
  const result = await work().finally(() => clearInterval(looking));
  return { seconds: (performance.now() - began) / 1000, result, peak: await look() };
}

/** Resolves once the read models and the log's Merkle tree hold everything that has been acknowledged. */
export async function caughtUp(owner) {
  const paths = ['/v1/actions?limit=1', '/v1/proposals', '/v1/audit/checkpoint'];
  (await Promise.all(paths.map((path) => owner.get(path)))).forEach(succeeded);
}

const PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

/** Runs a command as the owner. Gives what it printed, its seconds and its peak MiB. */
export async function command({ url, owner }, cwd, line) {
  const env = { ...process.env, CHARTER_URL: url, CHARTER_TOKEN: owner.token };
  const args = ['--import', PEAK, main(), ...line.split(' ')];
  const began = performance.now();
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { cwd, env });
  const seconds = (performance.now() - began) / 1000;
  return { stdout, seconds, peak: Number(stderr.trim().split('\n').at(-1)) / 1024 };
}
