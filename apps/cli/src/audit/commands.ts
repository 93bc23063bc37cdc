import type { Command } from 'commander';
import { withExamples } from '../help.ts';
import type { VerifyOptions } from './verify.ts';

export function addVerifyCommand(program: Command): void {
  withExamples(program.command('verify'), [
    'charter verify log.jsonl --key charter.pub',
    'charter verify log.jsonl --key charter.pub --checkpoint monday.json',
  ])
    .description('Verify an export, a receipt or a checkpoint, without a server')
    .argument('<file>', 'What to verify')
    .requiredOption('--key <file>', 'The public key, as `charter audit key` prints it')
    .option(
      '--checkpoint <file>',
      'An earlier checkpoint, export or receipt, whose history must be unchanged',
    )
    .option('--json', 'Print the result as JSON')
    .action(async (file: string, options: VerifyOptions) => {
      process.exitCode = await (await import('./verify.ts')).verify(file, options);
    });
}
