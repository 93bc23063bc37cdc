import { withFolder } from '../local/commands.ts';
import { note } from '../terminal/output.ts';
import type { Call, Handling } from '../verbs/handling.ts';

function folderOf({ command }: Call<'apply' | 'pull'>): string {
  return command.processedArgs[0] as string;
}

export const apply: Handling<'apply'> = {
  omit: ['files', 'commit'],
  extend: withFolder,
  gather: async (call) => (await import('../local/folder.ts')).readSoundFolder(folderOf(call)),
  async subject(call) {
    const { version, files } = await call.client.pull();
    const { differences } = await import('../local/differences.ts');
    return `${folderOf(call)}, against version ${version}:\n\n${differences(files, call.input.files) || 'No change.'}`;
  },
  async send({ client, input }) {
    const slow = setTimeout(
      () => note('Waiting. A change of VALUES or models must pass its tests first.'),
      5_000,
    );
    return client.apply(input).finally(() => clearTimeout(slow));
  },
  render: ({ version, changed, commit, tests }) =>
    changed
      ? `Applied version ${version}${commit ? `, from commit ${commit.slice(0, 12)}` : ''}.${tests ? ` ${tests}` : ''}`
      : `Nothing changed. The charter is still version ${version}.`,
};

export const pull: Handling<'pull'> = {
  extend: withFolder,
  async send(call) {
    const pulled = await call.client.pull(call.input);
    await (await import('../local/pull.ts')).writePulled(folderOf(call), pulled.files, call.client);
    return pulled;
  },
  render: ({ version }, call) => `Wrote version ${version} to ${folderOf(call)}.`,
};
