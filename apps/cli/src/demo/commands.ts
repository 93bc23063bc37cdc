import type { Command } from 'commander';
import { withExamples } from '../help.ts';
import { filled, port } from '../serve/options.ts';
import type { DemoOptions } from './demo.ts';

export function addDemoCommand(program: Command): void {
  withExamples(program.command('demo'), ['charter demo', 'charter demo --fast --exit'])
    .description('See Charter at work, in a minute, with no account, network or set-up')
    .option('--fast', 'Do not pause for the reader')
    .option('--exit', 'Stop at the end of the story, without leaving the console open')
    .option('--port <number>', 'The HTTP port; 0 takes a free one', port, 0)
    .option('--keep <dir>', 'Put its charter and data in this new folder, and leave them there', filled)
    .action(async (options: DemoOptions) => {
      // A bundle may load Nest's chunks in any order, and each of them needs this first.
      await import('reflect-metadata');
      await (await import('./demo.ts')).demo(options);
    });
}
