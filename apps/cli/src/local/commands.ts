import type { Command } from 'commander';
import { addVerifyCommand } from '../audit/commands.ts';
import { addHarnessCommands } from '../harness/commands.ts';
import { withExamples } from '../help.ts';
import { addLoginCommands } from '../login/commands.ts';
import { addOperatorCommands } from '../operate/commands.ts';
import { addServeCommands } from '../serve/commands.ts';
import { print } from '../terminal/output.ts';

export function withFolder(command: Command): Command {
  return command.argument('[dir]', 'The charter folder', './charter');
}

/** The commands that are not verbs of the server. Each loads its code only when it runs. */
export function addLocalCommands(program: Command): void {
  withExamples(withFolder(program.command('init')), ['charter init', 'charter init ./governance'])
    .description('Write a working example charter, without overwriting anything')
    .option('--json', 'Print the result as JSON')
    .action(async (dir: string, { json }) => (await import('./folder.ts')).init(dir, json));

  withExamples(withFolder(program.command('check')), ['charter check ./charter'])
    .description('Check a charter folder, without a server')
    .option('--json', 'Print the result as JSON')
    .action(async (dir: string, { json }) => {
      process.exitCode = await (await import('./folder.ts')).check(dir, json);
    });

  withExamples(withFolder(program.command('test')), [
    'charter test ./charter --junit results.xml',
    'charter test --repeat 20 --baseline --compare qwen3-32b',
  ])
    .description("Run a folder's constitutional tests, without a server")
    .option('--repeat <times>', 'Run each case that a model judges this many times')
    .option('--only <text>', 'Run the cases whose file or name holds this')
    .option('--exact', 'Run only the cases that need no model')
    .option(
      '--compare <model>',
      'Also run with this model of the same provider. Repeatable',
      (model, all: string[] = []) => [...all, model],
    )
    .option('--baseline', 'Also run without the values, heuristics, souls and skills in the folder')
    .option('--junit <file>', 'Write the results as JUnit XML')
    .option('--json', 'Print the result as JSON')
    .action(async (dir: string, options) => {
      process.exitCode = await (await import('./trial.ts')).test(dir, options);
    });

  withExamples(program.command('schema'), ['charter schema > charter/charter.schema.json'])
    .description('Print the JSON Schema of charter.yaml, for editors')
    .action(async () => print((await import('./folder.ts')).schemaText()));

  addVerifyCommand(program);
  addServeCommands(program);
  addLoginCommands(program);
  addHarnessCommands(program);
  addOperatorCommands(program);

  program
    .command('example-server', { hidden: true })
    .action(async () => (await import('./example-server.ts')).serveExample());
  program
    .command('action-manual', { hidden: true })
    .action(async () => print((await import('./action-manual.ts')).actionManual()));
  program
    .command('configuration-manual', { hidden: true })
    .action(async () => print((await import('./configuration-manual.ts')).configurationManual()));
  program
    .command('manual', { hidden: true })
    .action(async () => print((await import('./manual.ts')).manualOf(program)));
}
