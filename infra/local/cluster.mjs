// `npm run cluster`: one process for each service, on a local NATS and PostgreSQL. Tests use it as a library.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { copyFile, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { SERVICE_NAMES } from '../../apps/cli/src/serve/services.ts';
import { main, startCharter } from './charter.mjs';
import { startNats } from './nats.mjs';
import { startPostgres } from './postgres.mjs';
import { freePort } from './processes.mjs';

/** Waits for all, so that nothing is still starting when a failure is cleaned up. */
async function all(promises) {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

/**
 * Starts its own PostgreSQL unless given `databaseUrl`; the log goes there too unless given `logUrl`. `replicas`
 * is a number, or one for each service by name. Gives `urls` (of the gateways), `services` (each name's
 * replicas), `nats`, `postgres` and `stop`. `from` is an embedded system's data folder, whose history it takes over.
 */
export async function startCluster({ dir, data, port, replicas = 1, env = process.env, onOutput, ...more }) {
  const { databaseUrl, logUrl, cwd, from } = more;
  const charter = (...words) => promisify(execFile)(process.execPath, [main(), ...words], { env });
  const services = Object.fromEntries(SERVICE_NAMES.map((name) => [name, []]));
  const cluster = { services };
  // Callers stop before those they call, so that their calls in flight can finish.
  cluster.stop = async (how = 'stop') => {
    const { gateway, policy, ...others } = services;
    for (const group of [gateway, Object.values(others).flat(), policy, [cluster.nats, cluster.postgres]])
      await Promise.all(group.map((each) => each?.[how]()));
  };
  try {
    if (port) await freePort(port);
    await mkdir(join(data, 'nats'), { recursive: true, mode: 0o700 });
    const keys = join(data, 'keys');
    const [database] = await all([
      databaseUrl ??
        startPostgres({ dir: join(data, 'postgres') }).then((server) =>
          (cluster.postgres = server).database('charter'),
        ),
      startNats({ dir: join(data, 'nats') }).then((server) => (cluster.nats = server)),
      existsSync(join(data, 'owner.token')) || charter('keys', 'init', keys),
    ]);
    if (from) {
      const words = ['--data', from, '--to', logUrl ?? database, '--database', database, '--keys', keys];
      // The failure's own message would repeat the command, with the database's password.
      await charter('log', 'copy', ...words).catch(({ stderr }) => Promise.reject(new Error(stderr.trim())));
      if (existsSync(join(from, 'owner.token')))
        await copyFile(join(from, 'owner.token'), join(data, 'owner.token'));
    }
    const start = async (service, index, settings) => {
      services[service][index] = await startCharter({
        service,
        dir,
        data,
        cwd,
        port: service === 'gateway' && port ? port + index : 0,
        onOutput: (text) => onOutput?.(text, service),
        env: {
          ...env,
          CHARTER_NATS_URL: cluster.nats.urlFor(service),
          CHARTER_LOG_URL: logUrl ?? database,
          CHARTER_DATABASE_URL: database,
          CHARTER_KEYS_DIR: keys,
          ...settings,
        },
      });
    };
    const count = (name) => (typeof replicas === 'number' ? replicas : (replicas[name] ?? 1));
    const startAll = (name, how = start) =>
      Array.from({ length: count(name) }, (_, index) => how(name, index));
    const gateways = startAll('gateway');
    // Runs are clients of a gateway, whose port may not be known until it has started.
    const startAsClient = async (name, index) => {
      const door = index % gateways.length;
      await gateways[door];
      await start(name, index, { CHARTER_URL: services.gateway[door]?.url });
    };
    const starting = SERVICE_NAMES.flatMap((name) =>
      name === 'gateway' ? gateways : startAll(name, name === 'dialectic' ? startAsClient : start),
    );
    // One that fails may be what the others are waiting for, so it is reported without waiting for them.
    await Promise.all(starting).catch((error) => {
      for (const each of starting) each.then(() => cluster.stop('kill')).catch(() => {});
      throw error;
    });
    await Promise.all(
      Object.values(services)
        .flat()
        .map((each) => each.ready()),
    );
    return Object.assign(cluster, { urls: services.gateway.map(({ url }) => url) });
  } catch (error) {
    await cluster.stop('kill');
    throw error;
  }
}

if (import.meta.main) await (await import('./cluster-command.mjs')).run(startCluster);
