import type { RequestListener } from 'node:http';
import type { Listener } from '@charter/hosting';
import { logger } from '@charter/telemetry';
import type { INestApplication, LoggerService, Provider, Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';

export const nestLogger: LoggerService = {
  log: (message: unknown) => logger.debug(String(message)),
  warn: (message: unknown) => logger.warn(String(message)),
  error: (message: unknown) => logger.error(String(message)),
};

/** Leaves errors and unknown routes to the handlers that the gateway sets. */
class Adapter extends FastifyAdapter {
  override setErrorHandler(): ReturnType<FastifyAdapter['setErrorHandler']> {
    return this.instance;
  }

  override setNotFoundHandler(): ReturnType<FastifyAdapter['setNotFoundHandler']> {
    return this.instance;
  }
}

class RootModule {}
class PlatformModule {}

/** Starts the services' modules, with `platform` injectable in all of them. Gives their HTTP handler. */
export async function startApp(
  modules: Type[],
  platform: Provider[],
  listener: Listener,
): Promise<{ app: INestApplication; handle: RequestListener }> {
  let handle!: RequestListener;
  const adapter = new Adapter({
    serverFactory: (handler: RequestListener) => ((handle = handler), listener.server),
    routerOptions: { maxParamLength: 1_000 },
    skipMiddie: true,
    multipart: false,
  });
  const imports = [
    { module: PlatformModule, global: true, providers: platform, exports: platform },
    ...modules,
  ];
  const app = await NestFactory.create({ module: RootModule, imports }, adapter, {
    bodyParser: false,
    abortOnError: false,
    logger: nestLogger,
  });
  await app.init();
  await adapter.getInstance().ready();
  return { app, handle };
}
