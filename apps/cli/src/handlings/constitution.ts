import type { Output } from '@charter/client';
import { Option } from 'commander';
import { differences } from '../local/differences.ts';
import { indent, table } from '../terminal/layout.ts';
import { oneLine, print } from '../terminal/output.ts';
import type { Call, Handling } from '../verbs/handling.ts';
import { linesOfChange } from './clauses.ts';

const LISTED = 10;
const LEFT_OUT = { budget: 'Left out to stay within the budget', scope: 'Left out as out of scope' };

function sizes({ layers, text, stablePrefix, charter }: Output<'prompt'>): string {
  const rows = layers.map(({ name, file, tokens, budget, ids, version }) => ({
    layer: name,
    file,
    tokens: budget === undefined ? tokens : `${tokens} of ${budget}`,
    entries: ids.length || undefined,
    version,
  }));
  const total = layers.reduce((sum, { tokens }) => sum + tokens, 0);
  const stable = Math.floor((100 * stablePrefix) / (text.length || 1));
  const omitted = Map.groupBy(
    layers.flatMap(({ leftOut = [] }) => leftOut),
    ({ reason }) => reason,
  );
  return [
    rows.length > 0 ? table(rows) : 'The prompt is empty.',
    `About ${total} tokens, from charter version ${charter}. The first ${stable}% is the same for every task.`,
    ...omitted.entries().map(([reason, some]) => {
      const more = some.length > LISTED ? [`and ${some.length - LISTED} more; --json lists them`] : [];
      const lines = [...some.slice(0, LISTED).map(({ id }) => id), ...more];
      return `${LEFT_OUT[reason]} (${some.length}):\n${indent(lines.join('\n'))}`;
    }),
  ].join('\n\n');
}

export const prompt: Handling<'prompt'> = {
  extend: (command) => command.addOption(new Option('--text', 'Print only the text').conflicts('json')),
  render: (reply, { command }) =>
    command.getOptionValue('text')
      ? reply.text
      : `${reply.text.trimEnd()}\n\n${'─'.repeat(60)}\n${sizes(reply)}`,
};

function report({ since, until, versions, files, changes }: Output<'drift'>): string {
  const people = [...new Set(versions.map(({ by }) => by))].join(', ');
  const steps =
    versions.length > 0
      ? `, in ${versions.length} ${versions.length === 1 ? 'step' : 'steps'} by ${people}`
      : '';
  const opening = oneLine(`From version ${since} to version ${until}${steps}.`);
  if (files.length + changes.length === 0) return `${opening} Nothing has drifted.`;
  const groups = Map.groupBy(changes, ({ kind }) => kind)
    .entries()
    .map(([kind, some]) => {
      const lines = some.flatMap(linesOfChange);
      return `${kind.toUpperCase()}S\n${indent(lines.map(oneLine).join('\n'))}`;
    });
  const rows = files.map(({ wordsChanged, ...file }) => ({ ...file, wordsChanged: `${wordsChanged}%` }));
  return [opening, ...(rows.length > 0 ? [table(rows)] : []), ...groups].join('\n\n');
}

async function printDiff({ client, input }: Call<'drift'>): Promise<number> {
  const { since, until } = await client.drift(input);
  const [before, after] = await Promise.all([
    client.pull({ version: since }),
    client.pull({ version: until }),
  ]);
  print(differences(before.files, after.files) || 'The files are the same.');
  return 0;
}

export const drift: Handling<'drift'> = {
  extend: (command) =>
    command.addOption(new Option('--diff', 'Print the changed lines of every file').conflicts('json')),
  takeOver: (call) => (call.command.getOptionValue('diff') ? printDiff(call) : undefined),
  render: report,
};
