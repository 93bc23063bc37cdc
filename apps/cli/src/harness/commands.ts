import { Argument, Option, type Command } from 'commander';
import { withExamples } from '../help.ts';
import { HARNESSES, type Harness } from './tool-use.ts';

const AGENT = ['--agent <name>', 'The agent whose session is opened and renewed from your login'] as const;
const WORKSPACE = ['--workspace <name>', 'Use this workspace instead of the default'] as const;

export function addHarnessCommands(program: Command): void {
  withExamples(program.command('connect'), ['charter connect claude-code --agent assistant'])
    .description("Print the configuration that puts a coding agent's tools under Charter")
    .addArgument(new Argument('<harness>', 'The coding agent').choices(HARNESSES))
    .requiredOption(...AGENT)
    .option(...WORKSPACE)
    .option('--json', 'Print the result as JSON')
    .action(async (harness: Harness, options) =>
      (await import('./connect.ts')).connectHarness(harness, options),
    );

  withExamples(program.command('mcp'), [
    'charter mcp --agent assistant',
    'charter mcp --agent assistant --tools verbs',
  ])
    .description("Serve Charter's verbs and the agent's actions as MCP tools, on stdio")
    .option(...AGENT)
    .option(...WORKSPACE)
    .addOption(
      new Option(
        '--tools <which>',
        'Whether each action is a tool too; auto leaves out a very large catalogue',
      )
        .choices(['auto', 'all', 'verbs'])
        .default('auto'),
    )
    .action(async (options) => (await import('./mcp.ts')).serveMcp(options));

  // Here for its help alone: main.ts starts it, so that not even a usage error can let a tool run.
  withExamples(program.command('hook'), ['charter hook claude-code --agent assistant < event.json'])
    .description(
      "Judge one of a coding agent's own tool calls, read from standard input; exit code 2 blocks it",
    )
    .addArgument(new Argument('[harness]', 'The coding agent').choices(HARNESSES))
    .option(...AGENT)
    .option(...WORKSPACE);
}
