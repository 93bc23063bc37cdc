// There is no container engine here, so what the deployment files say is run as plain processes instead.
import { cpSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { main } from '../../infra/local/charter.mjs';
import { createTestDatabase } from '../../infra/local/postgres.mjs';
import { freePort, launch } from '../../infra/local/processes.mjs';
import { program } from '../../infra/local/programs.mjs';
import { startEsdbServer } from '../../libs/event-log/testing/esdb-server.ts';

export interface Container {
  name: string;
  args: string[];
  env: Record<string, string>;
  /** Each mounted path, with a file's text, a folder to copy, or null for an empty folder. */
  mounts: Record<string, string | { copy: string } | null>;
}

const read = (file: string) => readFileSync(file, 'utf8');

/** `config` is what `docker-compose config` prints. */
export function composeContainers({ services, secrets }): Container[] {
  return Object.entries(services).map(([name, service]) => ({
    name,
    args: [...(service.entrypoint ?? []), ...(service.command ?? [])],
    env: service.environment ?? {},
    mounts: Object.fromEntries([
      ...(service.secrets ?? []).map(({ source, target }) => [
        target.startsWith('/') ? target : `/run/secrets/${target}`,
        read(secrets[source].file),
      ]),
      ...(service.volumes ?? []).map(({ type, source, target }) => [
        target,
        type !== 'bind' ? null : statSync(source).isFile() ? read(source) : { copy: source },
      ]),
    ]),
  }));
}

/** Does a kubelet's part for a pod. `data` has each Secret's and ConfigMap's entries, by name. */
export async function podContainer({ metadata: { labels }, spec }, data, tokenFor): Promise<Container> {
  const [{ command = [], args = [], env = [], envFrom = [], volumeMounts }] = spec.containers;
  const variables = Object.assign({}, ...envFrom.map(({ configMapRef }) => data[configMapRef.name]));
  for (const { name, value, valueFrom } of env)
    variables[name] = value ?? labels[/'(.*)'/.exec(valueFrom.fieldRef.fieldPath)[1]];

  const mounts = {};
  for (const { name, mountPath } of volumeMounts) {
    const { secret, configMap, projected } = spec.volumes.find((volume) => volume.name === name) ?? {};
    mounts[mountPath] = null;
    for (const each of projected?.sources ?? [{ secret, configMap }]) {
      const { serviceAccountToken: token } = each;
      if (token)
        mounts[`${mountPath}/${token.path}`] = await tokenFor(spec.serviceAccountName, token.audience);
      const source = each.secret ?? each.configMap;
      if (!source || source.optional) continue;
      const entries = data[source.secretName ?? source.name];
      for (const { key, path } of source.items ?? Object.keys(entries).map((key) => ({ key, path: key }))) {
        if (entries[key] === undefined) throw new Error(`The volume ${name} mounts ${key}, which is missing`);
        mounts[`${mountPath}/${path}`] = entries[key];
      }
    }
  }
  const component = labels['app.kubernetes.io/component'];
  return {
    name: component && component !== 'store' ? component : labels['app.kubernetes.io/name'],
    args: [...command, ...args].map((word) => word.replace(/\$\((\w+)\)/, (_, name) => variables[name])),
    env: variables,
    mounts,
  };
}

/**
 * Runs NATS and the named services. Only paths and addresses are changed: each process gets a folder for its
 * root, and ports on loopback. A host that no container is named after stays as it is, and so cannot be reached.
 */
export async function runContainers(containers: Container[], services: string[], dir, extraEnv, cleanUp) {
  const has = (name: string) => containers.find((each) => each.name === name);
  const [natsPort, gatewayPort] = [await freePort(), await freePort()];
  const [database, esdb, nats] = [
    await createTestDatabase(),
    await startEsdbServer(),
    await program('nats-server'),
  ];
  cleanUp.defer(database.drop);
  cleanUp.defer(() => esdb.stop());
  const password = Object.values(has('postgres').mounts).find(Boolean).trim();
  const addresses = [
    ['nats', '@nats:4222', `@127.0.0.1:${natsPort}`],
    ['postgres', `postgres://charter:${password}@postgres:5432/charter`, database.url],
    ['eventstoredb', 'esdb://eventstoredb:2113?tls=false', esdb.url],
    ['gateway', 'http://gateway:7700', `http://127.0.0.1:${gatewayPort}`],
    ['gateway', '0.0.0.0', '127.0.0.1'],
  ].filter(([name]) => has(name));

  const prepare = (name: string) => {
    const { args, env, mounts } = has(name);
    const root = join(dir, name);
    const moved = (text: string) => addresses.reduce((next, [, from, to]) => next.replace(from, to), text);
    const rooted = (text: string) => moved(text).replace(/(?<=^| )\//g, `${root}/`);
    for (const [path, what] of Object.entries(mounts)) {
      mkdirSync(root + (typeof what === 'string' ? dirname(path) : path), { recursive: true });
      if (typeof what === 'string') writeFileSync(root + path, moved(what));
      else if (what) cpSync(what.copy, root + path, { recursive: true });
    }
    const settings = Object.entries(env).map(([key, value]) => [key, rooted(value)]);
    return { args: args.map(rooted), env: { ...Object.fromEntries(settings), HOME: root, ...extraEnv } };
  };
  const start = async (command: string, args: string[], env, ready: RegExp) => {
    const starting = launch(command, args, { env, ready });
    cleanUp.defer(() => void starting.then(({ end }) => end('SIGKILL')).catch(() => {}));
    return (await starting).match[1];
  };

  const [shell, flag, script] = prepare('nats').args;
  const natsEnv = { ...nats.env, PATH: [dirname(nats.path), process.env.PATH].join(delimiter) };
  await start(shell, [flag, `${script} --addr 127.0.0.1 --port ${natsPort}`], natsEnv, /Server is ready/);
  const urls = await Promise.all(
    services.map((name) => {
      const { args, env } = prepare(name);
      const port = String(name === 'gateway' ? gatewayPort : 0);
      return start(process.execPath, [main(), ...args, '--port', port], env, /is serving at (\S+)\n/);
    }),
  );
  return { urls, gateway: `http://127.0.0.1:${gatewayPort}`, prepare };
}
