import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chown, mkdir, mkdtemp, open, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import pg from 'pg';
import { atDeath, freePort, launch, restartable } from './processes.mjs';
import { program } from './programs.mjs';

const NOBODY = 65534;
const IS_ROOT = process.getuid?.() === 0;
const THROW_AWAY = ['fsync=off', 'full_page_writes=off', 'autovacuum=off', 'max_connections=400'];

/**
 * PostgreSQL refuses to run as root, so there it runs as `nobody`. That account cannot pass through a private
 * data folder, so it is handed `dir` already open. `args` gets the path by which the program knows `dir`.
 */
async function launchIn(dir, command, args, options) {
  if (!IS_ROOT) return launch(command, args(resolve(dir)), options);
  const folder = await open(dir);
  const asNobody = { uid: NOBODY, gid: NOBODY, cwd: '/', files: [folder.fd] };
  return launch(command, args('/proc/self/fd/3'), { ...options, ...asNobody }).finally(() => folder.close());
}

async function initialise(postgres, dir, durable) {
  await mkdir(dir, { recursive: true, mode: 0o700 });
  await writeFile(join(dir, 'password'), randomBytes(24).toString('hex'), { mode: 0o600, flush: true });
  if (IS_ROOT) for (const path of [dir, join(dir, 'password')]) await chown(path, NOBODY, NOBODY);
  await rm(join(dir, 'new'), { recursive: true, force: true });
  const options = [
    '-U',
    'charter',
    '-A',
    'scram-sha-256',
    '-E',
    'UTF8',
    '--locale=C',
    ...(durable ? [] : ['-N']),
  ];
  const args = (path) => ['-D', `${path}/new`, `--pwfile=${path}/password`, ...options];
  const { exited } = await launchIn(dir, join(dirname(postgres.path), 'initdb'), args, {
    env: postgres.env,
    ready: /pg_ctl/,
  });
  await exited;
  await rename(join(dir, 'new'), join(dir, 'data'));
}

async function execute(url, sql, values) {
  const client = new pg.Client(url);
  await client.connect();
  return client.query(sql, values).finally(() => client.end());
}

function withDatabase(serverUrl, name) {
  return Object.assign(new URL(serverUrl), { pathname: name }).href;
}

/**
 * Runs PostgreSQL on loopback with its files in `dir`.
 * Gives `url`, `port`, `database(name)`, `stop`, `kill`, `start` and `restart`.
 */
export async function startPostgres({ dir, port, durable = true }) {
  const postgres = await program('postgres');
  if (!existsSync(join(dir, 'data'))) await initialise(postgres, dir, durable);
  port ||= await freePort();
  const settings = [
    `port=${port}`,
    'listen_addresses=127.0.0.1',
    'unix_socket_directories=',
    'lc_messages=C',
  ];
  const options = [...settings, ...(durable ? [] : THROW_AWAY)].flatMap((each) => ['-c', each]);
  const args = (path) => ['-D', `${path}/data`, ...options];
  const ready = /ready to accept connections/;
  // SIGQUIT is PostgreSQL's crash: unlike SIGKILL, it takes the server's own children along.
  const server = await restartable(
    () => launchIn(dir, postgres.path, args, { env: postgres.env, ready, lastSignal: 'SIGQUIT' }),
    {
      stop: 'SIGINT',
      kill: 'SIGQUIT',
    },
  );
  const url = `postgres://charter:${await readFile(join(dir, 'password'), 'utf8')}@127.0.0.1:${port}/postgres`;
  const database = async (name) => {
    const { rowCount } = await execute(url, 'SELECT FROM pg_database WHERE datname = $1', [name]);
    if (!rowCount) await execute(url, `CREATE DATABASE ${pg.escapeIdentifier(name)}`);
    return withDatabase(url, name);
  };
  return { ...server, url, port, database };
}

/** A server without fsync in a temporary folder. Both go when it is stopped, or when this process ends. */
export async function startThrowAwayPostgres() {
  const dir = await mkdtemp(join(tmpdir(), 'charter-postgres-'));
  atDeath({ dir });
  const server = await startPostgres({ dir, durable: false });
  return { url: server.url, stop: () => server.kill().then(() => rm(dir, { recursive: true })) };
}

/** A new, empty database on the server that this Jest run shares. */
export async function createTestDatabase() {
  const broker = process.env.CHARTER_TEST_POSTGRES;
  if (!broker) throw new Error('createTestDatabase needs the global set-up in jest.config.js');
  const reply = await fetch(broker);
  const serverUrl = await reply.text();
  if (!reply.ok) throw new Error(serverUrl);
  const name = `test_${randomBytes(8).toString('hex')}`;
  await execute(serverUrl, `CREATE DATABASE ${name}`);
  return {
    url: withDatabase(serverUrl, name),
    drop: async () => void (await execute(serverUrl, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`)),
  };
}
