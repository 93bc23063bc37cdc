import type { Command } from 'commander';
import { EXIT, Failure } from '../exit.ts';
import { withExamples } from '../help.ts';
import { readSecret } from '../terminal/ask.ts';
import { note, oneLine, print, printJson } from '../terminal/output.ts';
import { connect } from './connect.ts';
import { DEFAULT_URL, serverUrl } from './credentials.ts';
import { forgetLogin, savedLogin, saveLogin } from './saved.ts';

/** Signing in is how a damaged login is mended, so it must not be stopped by one. */
function lastUrl(): string | undefined {
  try {
    return savedLogin()?.url;
  } catch {
    return undefined;
  }
}

async function login(address: string | undefined, { json }: { json?: true }): Promise<void> {
  const url = serverUrl(address ?? (process.env.CHARTER_URL || lastUrl() || DEFAULT_URL));
  const token = (await readSecret(`token for ${url}`)).trim();
  const status = await connect({ url, token }).status();
  if (!status.member) {
    throw new Failure(
      "That is not a member's token. A program takes its token in CHARTER_TOKEN.",
      EXIT.usage,
    );
  }
  saveLogin({ url, token });
  if (json) printJson(status);
  else print(oneLine(`Signed in to ${url} as ${status.member} (${status.tier}).`));
  if (process.env.CHARTER_TOKEN !== undefined)
    note('CHARTER_TOKEN is set, and is used instead until you unset it.');
}

export function addLoginCommands(program: Command): void {
  withExamples(program.command('login'), [
    'charter login',
    'charter login https://charter.example.com < alice.token',
  ])
    .description("Save a member's token, read from standard input or a hidden prompt")
    .argument('[url]', 'The server (default: CHARTER_URL, else that of the last login, else this machine)')
    .option('--json', 'Print the reply as JSON')
    .action(login);

  withExamples(program.command('logout'), ['charter logout'])
    .description('Forget the saved login')
    .action(() => {
      forgetLogin();
      print('Signed out. The token itself stays valid until `charter token revoke`.');
    });
}
