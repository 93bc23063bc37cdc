import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Bus, LocalBus, NatsAccess } from '@charter/bus';
import type { NatsBus } from '@charter/bus/nats';
import { Problem } from '@charter/contracts';
import { Journal, Leases, Snapshots } from '@charter/event-log';
import { openEventStore } from '@charter/event-log/stores';
import { Lifecycle } from '@charter/hosting';
import { Models } from '@charter/models';
import { openReadModels, ReadModels, StoredSnapshots } from '@charter/read-models';
import { logger } from '@charter/telemetry';
import { openVault, Secrets, Signer, Verifier } from '@charter/vault';
import type { InjectionToken, Provider } from '@nestjs/common';
import type { Service } from './services.ts';
import type { Settings } from './settings.ts';

/** What the services of one process stand on. */
export interface Platform {
  providers: Provider[];
  nats?: NatsBus;
  close(): Promise<void>;
}

const CALLS_MODELS: string[] = ['dialectic', 'memory', 'post-mortem'];
const LONGEST_PAUSE_MS = 2_000;

/** A cluster's parts start in any order. A setting that is wrong is not worth waiting for. */
async function patiently<T>(what: string, open: () => Promise<T>): Promise<T> {
  let told: string | undefined;
  for (let pause = 50; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    try {
      return await open();
    } catch (error) {
      if (error instanceof Problem && error.code !== 'unavailable') throw error;
      const { message, code } = error as NodeJS.ErrnoException;
      if (told !== (told = message || code)) logger.warn({ cause: told }, `Waiting for ${what}`);
      await sleep(pause);
    }
  }
}

export async function openPlatform(
  services: Service[],
  settings: Settings,
  lifecycle: Lifecycle,
): Promise<Platform> {
  const { natsUrl, keysDir } = settings;
  const given = new Map<InjectionToken, unknown>([[Lifecycle, lifecycle]]);
  if (services.includes('policy')) given.set(Signer, await Signer.load(keysDir));
  if (services.includes('gateway')) given.set(Verifier, await Verifier.load(keysDir));

  const open = <T>(what: string, attempt: () => Promise<T>): Promise<T> =>
    natsUrl ? patiently(what, attempt) : attempt();
  const connect = async (url: string): Promise<NatsBus> =>
    (await import('@charter/bus/nats')).NatsBus.connect(url, services[0]!);
  const [store, readModels, vault, nats] = await Promise.all([
    open('the event log', () => openEventStore(settings.logUrl)),
    open('the read models', () => openReadModels(settings.readModelsUrl)),
    open('the vault', () => openVault(settings.vaultUrl)),
    natsUrl ? open('NATS', () => connect(natsUrl)) : undefined,
  ]);

  given.set(Bus, nats ?? new LocalBus());
  const journal = new Journal(store, vault.contentKeys(keysDir));
  const snapshots = new StoredSnapshots(readModels);
  given.set(Journal, journal);
  given.set(ReadModels, readModels);
  given.set(Snapshots, snapshots);
  given.set(Leases, new Leases(journal, snapshots, lifecycle.soleSince !== undefined));
  if (services.some((service) => service === 'gateway' || CALLS_MODELS.includes(service))) {
    const gateway = services.includes('gateway');
    // Another service that is not given the vault's key has only what its own environment and folder hold.
    const stored = gateway || existsSync(join(keysDir, 'secrets.key'));
    const secrets = await vault.secrets({ keysDir, env: process.env, folder: settings.secretsDir, stored });
    if (gateway) given.set(Secrets, secrets);
    given.set(Models, new Models(secrets));
  }
  if (nats) {
    given.set(NatsAccess, nats.access);
    lifecycle.readyWhen('bus', () => nats.connected);
  }
  lifecycle.readyWhen('log', () => store.read('readiness', 0, 1).then(() => true));
  lifecycle.readyWhen('database', () => Promise.all([readModels.ping(), vault.ping()]).then(() => true));

  return {
    providers: [...given].map(([provide, useValue]) => ({ provide, useValue })),
    nats,
    close: async () =>
      void (await Promise.all([nats?.close(), store.close(), readModels.close(), vault.close()])),
  };
}
