import { Option } from 'commander';
import { EXIT, Failure } from '../exit.ts';
import { indent, table } from '../terminal/layout.ts';
import type { Handling } from '../verbs/handling.ts';

export const work: Handling<'work'> = {
  columns: ['id', 'state', 'priority', 'subject', 'trigger', 'agent'],
};

export const outcome: Handling<'outcome'> = {
  omit: ['ok'],
  extend: (command) =>
    command
      .option('--ok', 'It turned out well')
      .addOption(new Option('--failed', 'It turned out badly').conflicts('ok')),
  async gather({ command }) {
    const { ok = false, failed } = command.opts<{ ok?: true; failed?: true }>();
    if (!ok && !failed) throw new Failure('Give either --ok or --failed.', EXIT.usage);
    return { ok };
  },
};

function section(
  heading: string,
  { items, next }: { items: Record<string, unknown>[]; next?: string },
  verb: string,
  columns: string[],
): string {
  const more = next ? `\nThere are more: see \`charter ${verb}\`.` : '';
  return `${heading}\n${indent((items.length > 0 ? table(items, columns) : 'Nothing.') + more)}`;
}

export const brief: Handling<'brief'> = {
  render: ({ queue, done, expected }) =>
    [
      section('Needs you', queue, 'queue', ['id', 'kind', 'summary']),
      section('Done without you', done, 'done', ['id', 'agent', 'state', 'summary']),
      section('Expected', expected, 'expected', ['id', 'state', 'review', 'summary']),
    ].join('\n\n'),
};
