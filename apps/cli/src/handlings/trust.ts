import { Option, type Command } from 'commander';
import { withFolder } from '../local/commands.ts';
import { describePlan, planAsMarkdown } from '../terminal/plan.ts';
import { withProgress } from '../terminal/progress.ts';
import type { Handling } from '../verbs/handling.ts';

function withMarkdown(command: Command): void {
  command.addOption(new Option('--markdown', 'Print a comment for a pull request').conflicts('json'));
}

const render: Handling<'plan' | 'preview'>['render'] = (result, { command }) =>
  command.getOptionValue('markdown') ? planAsMarkdown(result) : describePlan(result);

export const plan: Handling<'plan'> = {
  omit: ['files', 'watch'],
  extend(command) {
    withFolder(command);
    withMarkdown(command);
  },
  async gather({ command }) {
    const { readSoundFolder } = await import('../local/folder.ts');
    return { files: (await readSoundFolder(command.processedArgs[0] as string)).files };
  },
  send: ({ client, input }) => withProgress(client, (watch) => client.plan({ ...input, watch })),
  render,
};

export const preview: Handling<'preview'> = {
  omit: ['watch'],
  extend: withMarkdown,
  send: ({ client, input }) => withProgress(client, (watch) => client.preview({ ...input, watch })),
  render,
};

export const trust: Handling<'trust'> = {
  columns: [
    'agent',
    'permission',
    'stage',
    'approved',
    'rejected',
    'succeeded',
    'failed',
    'readiness',
    'demotedAt',
    'proposal',
  ],
};

export const always: Handling<'always'> = {
  render: ({ id, agent, permission }) => `Proposed ${id}: always allow ${agent} ${permission}.`,
  advice: () =>
    'The call still waits. Decide it first: it goes stale once an executive accepts the proposal.',
};
