import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import type { StoredRecord } from '@charter/event-log';
import { CHECKOUT, main } from '../../infra/local/charter.mjs';
import { atDeath } from '../../infra/local/processes.mjs';
import { Client, parseBody, succeeded, type SpawnOptions } from './client.ts';
import { deploy, type Plan, type Topology } from './topologies.ts';

export { Client, succeeded, type Reply } from './client.ts';
export { eventually } from './eventually.ts';
export { startUpstream, type Upstream } from './upstream.ts';

/** The text of charter.yaml, or the whole folder's files by path. */
export type Charter = string | Record<string, string>;

export interface SystemOptions {
  charter: Charter;
  env?: Record<string, string>;
  /** For every service, or by name. Embedded ignores it. */
  replicas?: Plan['replicas'];
  /** The Jest project's by default. */
  topology?: Topology;
}

export interface CliOptions {
  /** The owner's by default. With null, the command gets neither token nor URL, and uses the saved login. */
  token?: string | null;
  env?: Record<string, string | undefined>;
  input?: string;
}

const jest = globalThis as { CHARTER_TOPOLOGY?: Topology; afterAll?(hook: () => Promise<unknown>): void };
/** The topology of the Jest project that is running. */
const TOPOLOGY = jest.CHARTER_TOPOLOGY ?? 'embedded';

const running = new Set<AsyncDisposableStack>();
jest.afterAll?.(() => Promise.all([...running].map((each) => each.disposeAsync())));

const filesOf = (charter: Charter) => (typeof charter === 'string' ? { 'charter.yaml': charter } : charter);

export function writeFiles(dir: string, charter: Charter): void {
  for (const [path, text] of Object.entries(filesOf(charter))) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
}

/** Nothing of the developer's own environment: a home of its own, with `charter` and the MCP servers on the PATH. */
function environment(home: string): Record<string, string> {
  const bin = join(home, 'bin');
  mkdirSync(bin);
  writeFileSync(join(bin, 'charter'), `#!/bin/sh\nexec '${process.execPath}' '${main()}' "$@"\n`, {
    mode: 0o755,
  });
  return {
    HOME: home,
    XDG_CONFIG_HOME: join(home, '.config'),
    XDG_STATE_HOME: join(home, '.local/state'),
    PATH: [bin, dirname(process.execPath), join(CHECKOUT, 'node_modules/.bin'), process.env.PATH].join(
      delimiter,
    ),
    NODE_COMPILE_CACHE: join(CHECKOUT, '.cache/compiled'),
  };
}

export async function readRecords(logUrl: string): Promise<StoredRecord[]> {
  const store = await (await import('@charter/event-log/stores')).openEventStore(logUrl);
  const records: StoredRecord[] = [];
  try {
    for (let page = { position: '', more: true }; page.more;) {
      const next = await store.readAll(page.position, { limit: 1_000, content: true });
      records.push(...(page = next).items);
    }
    return records;
  } finally {
    await store.close();
  }
}

export type System = Awaited<ReturnType<typeof startSystem>>;

/** Runs the built command as real processes, until `stop` or the end of the test file. */
export async function startSystem({ charter, env: extra, replicas, topology = TOPOLOGY }: SystemOptions) {
  const cleanUp = new AsyncDisposableStack();
  running.add(cleanUp);
  const home = mkdtempSync(join(tmpdir(), 'charter-test-'));
  cleanUp.defer(atDeath({ dir: home }));
  cleanUp.defer(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  const [dir, data] = [join(home, 'charter'), join(home, 'data')];
  writeFiles(dir, charter);

  let output = '';
  const base = environment(home);
  const env = { ...base, ...extra };
  const onOutput = (text: string) => {
    output += text;
    if (process.env.CHARTER_TEST_LOGS) process.stderr.write(text);
  };
  const deployment = await deploy(topology, { dir, data, cwd: home, env, replicas, onOutput }, cleanUp).catch(
    async (error) => (await cleanUp.disposeAsync(), Promise.reject(error)),
  );
  const { urls, logUrl, databaseUrl, services, nats } = deployment;
  const url = urls[0]!;
  const owner = readFileSync(join(data, 'owner.token'), 'utf8').trim();
  const as = (token?: string, workspace?: string) => new Client(url, token, workspace);

  const everything = Object.values(services).flat();
  const ready = async (some = everything) => void (await Promise.all(some.map((each) => each.ready())));
  const replicasOf = (name: string, replica?: number) => {
    const found = services[name];
    if (!found) throw new Error(`In the ${topology} topology, ${name} is not a process of its own`);
    return replica === undefined ? found : [found[replica]!];
  };
  const stopAll = (some = everything, kill = false) =>
    Promise.all(some.map((each) => (kill ? each.kill() : each.stop())));
  const startAll = (some = everything) =>
    Promise.all(some.map((each) => each.start())).then(() => ready(some));

  return {
    ...{ topology, url, urls, owner, home, dir, data, env, logUrl, databaseUrl, services, nats, as },

    /** A client with a new token for that member. */
    member: async (member: string, workspace?: string) =>
      as(succeeded(await as(owner).post('/v1/tokens', { member })).token, workspace),
    /** A session that the owner starts. Any client can `spawn` too. */
    spawn: (agent: string, { workspace, ...options }: SpawnOptions & { workspace?: string } = {}) =>
      as(owner, workspace).spawn(agent, options),
    apply: (next: Charter) => as(owner).post('/v1/charter', { files: filesOf(next) }),

    cli: (args: string[], { token = owner, env: more, input }: CliOptions = {}) =>
      new Promise<{
        code: number | null;
        stdout: string;
        stderr: string;
        json: ReturnType<typeof parseBody>;
      }>((resolve) => {
        const login = token === null ? {} : { CHARTER_URL: url, CHARTER_TOKEN: token };
        const options = { cwd: home, env: { ...base, ...login, ...more }, maxBuffer: Infinity };
        const child = execFile(process.execPath, [main(), ...args], options, (_, stdout, stderr) =>
          resolve({ code: child.exitCode, stdout, stderr, json: parseBody(stdout) }),
        );
        if (!cleanUp.disposed) cleanUp.defer(() => void child.kill('SIGKILL'));
        child.stdin!.on('error', () => {}).end(input);
      }),

    /** Restarts every service on the same ports. `meanwhile` runs while they are all down. */
    async restart({ kill = false, meanwhile }: { kill?: boolean; meanwhile?: () => unknown } = {}) {
      if (!kill) await stopAll(services.gateway ?? []);
      await stopAll(everything, kill);
      await meanwhile?.();
      await startAll();
    },
    /** Stops every replica of a service, or one. Gives their exit codes. */
    stopService: (name: string, { kill, replica }: { kill?: boolean; replica?: number } = {}) =>
      stopAll(replicasOf(name, replica), kill),
    startService: (name: string) => startAll(replicasOf(name)),
    stopNats: async () => void (await nats!.kill()),
    /** Resolves once every service has reconnected. */
    startNats: () => nats!.start().then(() => ready()),

    /** Everything that the services have printed. CHARTER_TEST_LOGS=1 shows it as it comes. */
    logs: () => output,
    /** The whole log, as its store holds it. */
    records: () => readRecords(logUrl),
    stop: () => cleanUp.disposeAsync(),
  };
}
