import type { Command } from 'commander';
import { examplesOf } from '../help.ts';

const EVERYWHERE = ['--json', '--workspace', '--help'];

const PREFACE = `# Commands

This page is generated from the commands' own help by \`npm run docs\`. [The command line](command-line.md) explains
signing in, confirmation and exit codes. Every command that talks to the server takes \`--json\` and \`--workspace\`.`;

function leavesOf(command: Command): Command[] {
  const children = command.createHelp().visibleCommands(command);
  const listed = children.filter((child) => child.name() !== 'help');
  return listed.length > 0 ? listed.flatMap(leavesOf) : [command];
}

function nameOf(command: Command): string {
  return command.parent?.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();
}

export function table(heading: string[], rows: string[][]): string {
  return [heading, heading.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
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
    rows.length > 0 && table(['Argument', 'Meaning'], rows),
    examples.length > 0 && ['```sh', ...examples, '```'].join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function manualOf(program: Command): string {
  const commands = leavesOf(program);
  const index = commands.map((command) => [
    `[${nameOf(command)}](#${nameOf(command).replaceAll(' ', '-')})`,
    command.summary() || command.description(),
  ]);
  return [PREFACE, table(['Command', 'What it does'], index), ...commands.map(section)].join('\n\n');
}
