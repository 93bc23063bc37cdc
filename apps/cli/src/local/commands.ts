import { Argument, Option, type Command } from 'commander';
import { addVerifyCommand } from '../audit/commands.ts';
import { addDemoCommand } from '../demo/commands.ts';
import { addHarnessCommands } from '../harness/commands.ts';
import { withExamples } from '../help.ts';
import { templates } from '../init/templates.baked.ts';
import { addLoginCommands } from '../login/commands.ts';
import { addOperatorCommands } from '../operate/commands.ts';
import { addServeCommands } from '../serve/commands.ts';
import { filled } from '../serve/options.ts';
import { print } from '../terminal/output.ts';
import { COMPLETION_SCRIPTS, completions } from './completion.ts';

export function withFolder(command: Command): Command {
  return command.argument('[dir]', 'The charter folder', './charter');
}

/** The commands that are not verbs of the server. Each loads its code only when it runs. */
export function addLocalCommands(program: Command): void {
  addDemoCommand(program);
  withExamples(withFolder(program.command('init')), [
    'charter init',
    'charter init ./governance --template expenses',
    'charter init --mcp .mcp.json',
  ])
    .description('Write a working charter, without overwriting anything')
    .addOption(
      new Option('--template <name>', 'Which example')
        .choices(['starter', ...Object.keys(templates)])
        .default('starter'),
    )
    .addOption(
      new Option('--mcp <file>', "Govern the servers in an MCP client's settings file")
        .argParser(filled)
        .conflicts('template'),
    )
    .option(
      '--data <dir>',
      'With --mcp: the data folder that gets their secrets (default: your state folder)',
      filled,
    )
    .option('--json', 'Print the result as JSON')
    .action(async (dir: string, options) => (await import('../init/init.ts')).init(dir, options));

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

  withExamples(withFolder(program.command('doctor')), [
    'charter doctor',
    'charter doctor ./charter --data ./data',
  ])
    .description(
      'Check the charter, server, bus, stores, secrets, integrations and models, and say how to mend each',
    )
    .option(
      '--data <dir>',
      'The data folder to check if the server is down (default: the cluster that CHARTER_LOG_URL names, else your state folder)',
      filled,
    )
    .option('--no-model-calls', 'Do not send each model a short request, which is paid for')
    .option('--json', 'Print the result as JSON')
    .action(async (dir: string, options) => {
      process.exitCode = await (await import('../doctor/doctor.ts')).doctor(dir, options);
    });

  withExamples(program.command('completion'), [
    'eval "$(charter completion bash)"',
    'eval "$(charter completion zsh)"',
    'charter completion fish | source',
  ])
    .description('Print the script that makes your shell complete commands and options')
    .addArgument(new Argument('<shell>', 'Your shell').choices(Object.keys(COMPLETION_SCRIPTS)))
    .action((shell: keyof typeof COMPLETION_SCRIPTS) => print(COMPLETION_SCRIPTS[shell]));
  program
    .command('complete [words...]', { hidden: true })
    .action((words: string[]) => print(completions(program, words).join('\n')));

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
