import { Argument, type Command } from 'commander';
import { withExamples } from '../help.ts';
import { filled, port, type ServeOptions } from './options.ts';
import { SERVICE_NAMES, type Service } from './services.ts';

export function addServeCommands(program: Command): void {
  const serve = program
    .command('serve')
    .description('Run Charter in this process, or one service of a cluster')
    .addArgument(new Argument('[service]', 'The one service to run').choices(SERVICE_NAMES))
    .option('--dir <dir>', 'The charter folder that the first start applies', filled, './charter')
    .option(
      '--data <dir>',
      'Where the log, keys and read models are kept (default: your state folder)',
      filled,
    )
    .option('--port <number>', 'The HTTP port; 0 takes a free one', port, 7700)
    .option('--host <address>', 'The address to listen on', filled, '127.0.0.1')
    .action(async (service: Service | undefined, options: ServeOptions) => {
      const { startTelemetry } = await import('@charter/telemetry/sdk');
      const flushTelemetry = await startTelemetry(service ? `charter-${service}` : 'charter');
      // A bundle may load Nest's chunks in any order, and each of them needs this first.
      await import('reflect-metadata');
      await (await import('./serve.ts')).serve(service, options, flushTelemetry);
    });
  withExamples(serve, ['charter serve', 'charter serve --dir ./charter --port 7701', 'charter serve policy']);
}
