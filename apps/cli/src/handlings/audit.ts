import { randomUUID } from 'node:crypto';
import { open, rename, rm } from 'node:fs/promises';
import type { Command } from 'commander';
import { EXIT, Failure } from '../exit.ts';
import { print, printJson } from '../terminal/output.ts';
import { showingProgress } from '../terminal/progress.ts';
import type { Call, Handling } from '../verbs/handling.ts';

const againstEarlier = {
  extend: (command: Command): void =>
    void command.option('--checkpoint <file>', 'An earlier checkpoint that this will be compared with'),
  async gather({ command }: { command: Command }): Promise<{ earlier?: number }> {
    const { checkpoint: file } = command.opts<{ checkpoint?: string }>();
    return file === undefined
      ? {}
      : { earlier: (await (await import('../audit/files.ts')).readCheckpoint(file)).size };
  },
};

const withoutContent = {
  extend: (command: Command): void =>
    void command.option('--no-content', 'Leave out arguments, results and other content'),
  gather: async ({ command }: { command: Command }): Promise<{ content: boolean }> => ({
    content: command.opts().content as boolean,
  }),
};

/** The file appears whole or not at all, so a failure leaves an earlier export as it was. */
async function writeExport({ client, input, command }: Call<'exportLog'>): Promise<number> {
  const file = command.processedArgs[0] as string;
  const draft = `${file}.${randomUUID().slice(0, 8)}.partial`;
  const unwritable = ({ code }: NodeJS.ErrnoException): never => {
    throw new Failure(`${file} cannot be written (${code}).`);
  };
  let events = 0;
  try {
    await using output = await open(draft, 'wx', 0o600).catch(unwritable);
    await showingProgress('Exporting', async (report) => {
      for (let page = await client.exportLog(input); ; page = await client.exportLog({ cursor: page.next })) {
        await output.appendFile(page.lines).catch(unwritable);
        report((events += page.events), 'events');
        if (!page.next) break;
      }
    });
    await output.sync();
    await rename(draft, file).catch(unwritable);
  } finally {
    await rm(draft, { force: true });
  }
  if (command.opts().json) printJson({ file, events });
  else print(`Wrote ${events} events and a signed checkpoint to ${file}.`);
  return EXIT.done;
}

export const exportLog: Handling<'exportLog'> = {
  omit: ['cursor', 'earlier', 'content'],
  extend(command) {
    command.argument('<file>', 'Where to write it');
    withoutContent.extend(command);
    againstEarlier.extend(command);
  },
  gather: async (call) => ({
    ...(await withoutContent.gather(call)),
    ...(await againstEarlier.gather(call)),
  }),
  takeOver: writeExport,
};

export const auditKey: Handling<'auditKey'> = { render: ({ key, earlier }) => [key, ...earlier].join('') };

export const checkpoint: Handling<'checkpoint'> = {
  ...againstEarlier,
  omit: ['earlier'],
  render: (output) => JSON.stringify(output),
};

export const receipt: Handling<'receipt'> = {
  ...withoutContent,
  omit: ['content'],
  render: (output) => JSON.stringify(output),
};

export const erase: Handling<'erase'> = {
  render: ({ erased, by, at }) => `The content of ${erased} is gone. ${by} erased it at ${at}.`,
};

export const rebuild: Handling<'rebuild'> = {
  send: ({ client }) => showingProgress('Rebuilding', () => client.rebuild()),
};
