import { existsSync } from 'node:fs';
import { flushCompileCache } from 'node:module';
import { join, resolve } from 'node:path';
import { GatewayAddress, Listener, ProcessLifecycle, within } from '@charter/hosting';
import { logger, metrics } from '@charter/telemetry';
import { createKeys } from '@charter/vault';
import { Logger } from '@nestjs/common';
import { stateFolder } from '../login/data-folders.ts';
import { consoleLine } from './console-link.ts';
import { lockDataFolder, ownerTokenFile } from './data-folder.ts';
import type { Founded } from './founding.ts';
import { nestLogger, startApp } from './nest-app.ts';
import type { ServeOptions } from './options.ts';
import { openPlatform } from './platform.ts';
import { SERVICE_NAMES, SERVICES, type Service } from './services.ts';
import { clusterSettings, embeddedSettings, LOG_FILE } from './settings.ts';
import { nextSteps, signIn } from './welcome.ts';

/** With the flush of telemetry, stopping takes at most 45 seconds. An orchestrator should allow that long. */
const DRAIN_MS = 32_000;
const STOP_MS = 4_000;

interface Running {
  url: string;
  founded?: Founded;
  stop(): Promise<void>;
}

export async function start(
  only: Service | undefined,
  options: ServeOptions,
  data: string,
): Promise<Running> {
  const services = only ? [only] : SERVICE_NAMES;
  const settings = only ? clusterSettings(process.env) : embeddedSettings(data, process.env);
  const listener = await Listener.bind(options.host, options.port);
  const unlock = only ? undefined : await lockDataFolder(data);
  const lifecycle = new ProcessLifecycle(only ? undefined : Date.now());
  // New keys beside an old log could read none of it, so they are made only for a new one.
  if (!only && !existsSync(join(data, LOG_FILE))) await createKeys(settings.keysDir);

  Logger.overrideLogger(nestLogger);
  const [platform, modules] = await Promise.all([
    openPlatform(services, settings, lifecycle),
    Promise.all(services.map((service) => SERVICES[service]())),
  ]);
  const gateway = { provide: GatewayAddress, useValue: { url: only ? settings.gatewayUrl : listener.url } };
  const { app, handle } = await startApp(modules, [...platform.providers, gateway], listener);
  const founded = services.includes('policy')
    ? await (await import('./founding.ts')).found(app, options.dir, data)
    : undefined;
  await platform.nats?.listen();
  listener.open(handle, () => lifecycle.failing());
  metrics.gauge('charter.ready', '1 while /readyz passes', async () =>
    Number((await lifecycle.failing()).length === 0),
  );
  lifecycle.onDrain(() => listener.drain());
  lifecycle.onDrain(() => platform.nats?.drain());

  const stop = async (): Promise<void> => {
    await lifecycle.drain(DRAIN_MS);
    listener.server.closeAllConnections();
    await lifecycle.stop(STOP_MS);
    await within(STOP_MS, app.close().then(platform.close));
    unlock?.();
  };
  return { url: listener.url, founded, stop };
}

async function announce(
  only: Service | undefined,
  { url, founded }: Running,
  dir: string,
  data: string,
): Promise<void> {
  const first = founded?.first ?? false;
  const tokenFile = ownerTokenFile(data, process.env);
  const applied = `Applied ${dir} as the first charter.`;
  const drift = `${dir} differs from the charter in force. \`charter apply\` adopts the folder; \`charter pull\` restores it.`;
  if (only) {
    if (first) console.log(`${applied} The owner's token is in ${tokenFile}.`);
    if (founded?.drifted) logger.warn(drift);
    console.log(`Charter's ${only} service is serving at ${url}`);
    return;
  }

  const lines = [
    `Charter is serving at ${url}, with its data in ${data}`,
    first && applied,
    founded?.drifted && drift,
    signIn(url, data, tokenFile, first),
    await consoleLine(url, tokenFile),
    nextSteps(dir),
  ];
  console.log(lines.filter(Boolean).join('\n'));
}

/** Serves until a signal asks it to stop, and then ends the process. */
export async function serve(
  only: Service | undefined,
  options: ServeOptions,
  flushTelemetry: () => Promise<void>,
): Promise<void> {
  const data = resolve(options.data ?? stateFolder('charter'));
  let running: Running | undefined = undefined;
  let stopping = false;
  // A launcher passes on the Ctrl-C that the terminal has already sent, so a second signal must change nothing.
  const stop = (): void => {
    if (stopping) return;
    stopping = true;
    void Promise.resolve(running?.stop())
      .catch((err: unknown) => logger.error({ err }, 'Did not stop cleanly'))
      .then(flushTelemetry)
      .then(() => process.exit());
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
  // Node would print the error itself, past the redactor.
  process.on('uncaughtException', (err) => {
    logger.fatal({ err }, 'Stopping on an unexpected error');
    process.exit(1);
  });

  try {
    running = await start(only, options, data);
  } catch (error) {
    // The command reports the error first. What was opened before it would keep the process alive.
    setImmediate(() => process.exit(process.exitCode || 1));
    throw error;
  }
  await announce(only, running, options.dir, data);
  // Node otherwise writes it only on a clean exit, and it is after a crash that a quick start matters most.
  flushCompileCache();
}
