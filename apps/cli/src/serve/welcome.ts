import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { noteDataFolder } from '../login/data-folders.ts';
import { saveLogin, savedLogin } from '../login/saved.ts';

const STARTER_STEPS = `
Try this in another terminal:

  charter spawn assistant --task "Read a note" -- charter do notes:read_note --name welcome
  charter spawn assistant --task "Write a note" -- charter do notes:write_note --name hello --text "Hi"
  charter queue        # the write waits for you
  charter approve ID
  charter why ID
`;

const OTHER_STEPS = `
Try \`charter status\`, \`charter agents\` and \`charter queue\` in another terminal.
`;

/**
 * Signs the local command in as the owner on the first start. Later it only keeps that login's address current,
 * so that it undoes neither a sign-out nor a sign-in elsewhere. Gives a line for the person.
 */
export function signIn(url: string, data: string, tokenFile: string, first: boolean): string | undefined {
  try {
    noteDataFolder(data);
    if (!first && !existsSync(tokenFile)) return undefined;
    const token = readFileSync(tokenFile, 'utf8').trim();
    if (!first && savedLogin()?.token !== token) return undefined;
    saveLogin({ url, token });
    return `The \`charter\` command is signed in as the owner, whose token is in ${tokenFile}.`;
  } catch (error) {
    return `The \`charter\` command is not signed in: ${(error as Error).message}. The owner's token is in ${tokenFile}.`;
  }
}

export function nextSteps(dir: string): string {
  const file = join(dir, 'charter.yaml');
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  return /^\s+assistant:/m.test(text) && /^\s+notes:/m.test(text) ? STARTER_STEPS : OTHER_STEPS;
}
