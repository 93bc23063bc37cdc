import { verbs } from '@charter/contracts';
import type { Command } from 'commander';
import { examplesOf } from '../help.ts';
import { NO_TOPIC } from './topics.ts';

const EVERYWHERE = ['--json', '--workspace', '--help'];

const PREFACE = `# Commands

This page is generated from the commands' own help by \`npm run docs\`. [The command line](command-line.md) explains
signing in, confirmation and exit codes. Every command that talks to the server takes \`--json\` and \`--workspace\`,
and names its HTTP route and its method in [the typed client](agents.md#the-typed-client).`;

function childrenOf(command: Command): Command[] {
  const children = command.createHelp().visibleCommands(command);
  return children.filter((child) => child.name() !== 'help');
}

function leavesOf(command: Command): Command[] {
  const children = childrenOf(command);
  return children.length > 0 ? children.flatMap(leavesOf) : [command];
}

function nameOf(command: Command): string {
  return command.parent?.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();
}

export function table(heading: string[], rows: string[][]): string {
  return [heading, heading.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}

function otherInterfaces(command: Command): string | undefined {
  const [key, verb] = Object.entries(verbs).find(([, { name }]) => name === nameOf(command)) ?? [];
  return verb && `HTTP: \`${verb.method} ${verb.path}\`. Client: \`${key}\`.`;
}

function section(command: Command): string {
  const help = command.createHelp();
  const rows = [
    ...command.registeredArguments.map((argument) => [
      `\`${argument.name()}\``,
      help.argumentDescription(argument),
    ]),
    ...help
      .visibleOptions(command)
      .filter(({ long = '' }) => !EVERYWHERE.includes(long))
      .map((option) => [`\`${option.flags}\``, help.optionDescription(option)]),
  ];
  const examples = examplesOf(command);
  return [
    `## ${nameOf(command)}`,
    `${command.description().replace(/\.$/, '')}.`,
    `\`${help.commandUsage(command)}\``,
    otherInterfaces(command),
    rows.length > 0 && table(['Argument', 'Meaning'], rows),
    examples.length > 0 && ['```sh', ...examples, '```'].join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function indexOf(topic: string, commands: Command[]): string {
  if (topic === NO_TOPIC)
    throw new Error(`Give ${commands.map(nameOf).join(', ')} a topic in apps/cli/src/local/topics.ts.`);
  const rows = commands
    .flatMap(leavesOf)
    .map((command) => [
      `[${nameOf(command)}](#${nameOf(command).replaceAll(' ', '-')})`,
      command.description(),
    ]);
  return table([topic.replace(/:$/, ''), 'What it does'], rows);
}

export function manualOf(program: Command): string {
  const topics = Map.groupBy(childrenOf(program), (command) => command.helpGroup());
  const index = [...topics].map(([topic, commands]) => indexOf(topic, commands));
  return [PREFACE, ...index, ...leavesOf(program).map(section)].join('\n\n');
}
