import { Command } from 'commander';
import { addVerb } from './verbs/command.ts';
import { manifest } from './verbs/manifest.baked.ts';
import { version } from './version.baked.ts';

const FOOTER = `
Commands use CHARTER_URL and CHARTER_TOKEN, or else the saved login.
Exit codes: 0 done or allowed, 1 failed, 2 wrong usage, 3 denied, 4 needs approval.
New here? Watch \`charter demo\`. Then run \`charter init\` and \`charter serve\`.`;

/** Agents run a verb at every step, so when `word` is one, nothing else is loaded. */
export async function buildProgram(word?: string): Promise<Command> {
  const program = new Command('charter')
    .description('Let AI agents do real work under authority that people set and can prove')
    .version(version)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help to see the usage and examples.')
    .addHelpText('after', FOOTER)
    .exitOverride();
  const asked = manifest.find(({ name }) => name === word);
  if (asked) {
    await addVerb(program, asked);
    return program;
  }
  const { addLocalCommands } = await import('./local/commands.ts');
  const { arrangeByTopic } = await import('./local/topics.ts');
  addLocalCommands(program);
  for (const verb of manifest) await addVerb(program, verb);
  arrangeByTopic(program);
  return program;
}
