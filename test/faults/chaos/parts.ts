import type { ChildProcess } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startCharter } from '../../../infra/local/charter.mjs';
import { startCluster } from '../../../infra/local/cluster.mjs';
import { eventually } from '../../support/eventually.ts';
import type { Plan } from '../../support/topologies.ts';

interface Restartable {
  start(): Promise<{ child: ChildProcess }>;
  kill(): Promise<unknown>;
  ready?(): Promise<void>;
}

/** One program that this run started. Nothing else is ever signalled. */
export class Part {
  constructor(
    readonly name: string,
    private readonly server: Restartable,
  ) {}

  async hasExited(): Promise<boolean> {
    const { child } = await this.server.start();
    return child.exitCode !== null || child.signalCode !== null;
  }

  /** PostgreSQL has a process for each connection. It is stopped first, so that it starts no more meanwhile. */
  async signal(signal: NodeJS.Signals): Promise<void> {
    const { child } = await this.server.start();
    if (this.name === 'postgres' && child.kill('SIGSTOP')) {
      const children = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8');
      for (const pid of children.match(/\d+/g) ?? []) process.kill(Number(pid), signal);
    }
    child.kill(signal);
  }

  /** PostgreSQL refuses to start until the last of its old processes has gone. */
  async restart(): Promise<void> {
    await this.server.kill();
    await (this.name === 'postgres' ? eventually(() => this.server.start()) : this.server.start());
  }

  async ready(): Promise<void> {
    await this.server.ready?.();
  }
}

export interface Deployed {
  parts: Part[];
  urls: string[];
  logUrl: string;
}

/** A cluster has its own durable PostgreSQL, and two replicas of the services on an action's path. */
export async function deployParts(
  clustered: boolean,
  plan: Plan,
  cleanUp: AsyncDisposableStack,
): Promise<Deployed> {
  if (!clustered) {
    const all = await startCharter(plan);
    cleanUp.defer(all.kill);
    return {
      parts: [new Part('embedded', all)],
      urls: [all.url],
      logUrl: `sqlite:${join(plan.data, 'log.db')}`,
    };
  }
  const cluster = await startCluster({ ...plan, replicas: { gateway: 2, policy: 2 } });
  cleanUp.defer(() => cluster.stop('kill'));
  const { postgres, nats, services, urls } = cluster;
  const parts = Object.entries<Restartable[]>({ postgres: [postgres], nats: [nats], ...services }).flatMap(
    ([name, replicas]) => replicas.map((replica) => new Part(name, replica)),
  );
  return { parts, urls, logUrl: await postgres.database('charter') };
}
