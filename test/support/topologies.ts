import { join } from 'node:path';
import { startCharter } from '../../infra/local/charter.mjs';

export type Topology = 'embedded' | 'cluster' | 'cluster-esdb';

export interface Server {
  start(): Promise<unknown>;
  /** Both give the exit code or signal. */
  stop(): Promise<number | string | undefined>;
  kill(): Promise<number | string | undefined>;
}

export interface Replica extends Server {
  url: string;
  ready(): Promise<void>;
}

export interface Deployment {
  urls: string[];
  logUrl: string;
  databaseUrl: string;
  /** Each service's replicas. Embedded has one entry, `all`. */
  services: Record<string, Replica[]>;
  nats?: Server & { urlFor(user: string): string };
}

export interface Plan {
  dir: string;
  data: string;
  cwd: string;
  env: Record<string, string | undefined>;
  replicas?: number | Record<string, number>;
  onOutput(text: string): void;
}

/** Whatever it starts goes on `cleanUp`, even if a later step fails. */
export async function deploy(
  topology: Topology,
  plan: Plan,
  cleanUp: AsyncDisposableStack,
): Promise<Deployment> {
  if (topology === 'embedded') {
    const { dir, data, cwd, env, onOutput } = plan;
    const all = await startCharter({ dir, data, cwd, env, onOutput });
    cleanUp.defer(all.kill);
    await all.ready();
    const sqlite = (file: string) => `sqlite:${join(data, file)}`;
    return {
      urls: [all.url],
      logUrl: sqlite('log.db'),
      databaseUrl: sqlite('read-models.db'),
      services: { all: [all] },
    };
  }
  const { url: databaseUrl, drop } = await (
    await import('../../infra/local/postgres.mjs')
  ).createTestDatabase();
  cleanUp.defer(drop);
  let logUrl = databaseUrl;
  if (topology === 'cluster-esdb') {
    const esdb = await (await import('../../libs/event-log/testing/esdb-server.ts')).startEsdbServer();
    cleanUp.defer(() => esdb.stop());
    logUrl = esdb.url;
  }
  const cluster = await (
    await import('../../infra/local/cluster.mjs')
  ).startCluster({ ...plan, databaseUrl, logUrl });
  cleanUp.defer(() => cluster.stop('kill'));
  return { ...cluster, logUrl, databaseUrl };
}
