import { isatty } from 'node:tty';
import type { Provider } from '@charter/oidc';
import type { Command } from 'commander';
import { EXIT, Failure } from '../exit.ts';
import { withExamples } from '../help.ts';
import { piped, readSecret } from '../terminal/ask.ts';
import { note, oneLine, print, printJson } from '../terminal/output.ts';
import { connect, transportTo } from './connect.ts';
import { DEFAULT_URL, serverUrl } from './credentials.ts';
import { forgetLogin, savedLogin, saveLogin, type Login } from './saved.ts';

/** Signing in is how a damaged login is mended, so it must not be stopped by one. */
function lastUrl(): string | undefined {
  try {
    return savedLogin()?.url;
  } catch {
    return undefined;
  }
}

interface LoginOptions {
  json?: true;
  device?: true;
  token?: true;
}

async function providerOf(url: string): Promise<Provider | undefined> {
  const reply = await transportTo(url)({ method: 'GET', path: '/.well-known/charter', headers: {} });
  if (reply.status === 200 && reply.contentType.startsWith('application/json'))
    return (JSON.parse(reply.body) as { provider?: Provider }).provider;
  throw new Failure(
    `${url} did not say how to sign in (HTTP ${reply.status}). Check the address, and /readyz.`,
  );
}

async function obtain(url: string, { device, token: typed }: LoginOptions): Promise<Login> {
  const what = `token for ${url}`;
  const given = device || isatty(0) ? '' : (await piped(what)).trim();
  if (given) return { url, token: given };
  const provider = typed ? undefined : await providerOf(url);
  if (provider) return { url, ...(await (await import('./provider.ts')).signInAt(provider)) };
  if (device)
    throw new Failure(`The charter of ${url} has no identity.oidc with a client_id. Sign in with a token.`);
  return { url, token: (await readSecret(what)).trim() };
}

async function login(address: string | undefined, options: LoginOptions): Promise<void> {
  const url = serverUrl(address ?? (process.env.CHARTER_URL || lastUrl() || DEFAULT_URL));
  const obtained = await obtain(url, options);
  const status = await connect({ url, token: obtained.token }).status();
  if (!status.member) {
    throw new Failure(
      "That is not a member's token. A program takes its token in CHARTER_TOKEN.",
      EXIT.usage,
    );
  }
  saveLogin(obtained);
  if (options.json) printJson(status);
  else print(oneLine(`Signed in to ${url} as ${status.member} (${status.tier}).`));
  if (process.env.CHARTER_TOKEN !== undefined)
    note('CHARTER_TOKEN is set, and is used instead until you unset it.');
}

export function addLoginCommands(program: Command): void {
  withExamples(program.command('login'), [
    'charter login',
    'charter login https://charter.example.com < alice.token',
  ])
    .description(
      "Sign in through the identity provider, or with a member's token from standard input or a prompt",
    )
    .argument('[url]', 'The server (default: CHARTER_URL, else that of the last login, else this machine)')
    .option('--device', 'Use the identity provider, without looking at standard input')
    .option('--token', 'Ask for a token, even if there is an identity provider')
    .option('--json', 'Print the reply as JSON')
    .action(login);

  withExamples(program.command('logout'), ['charter logout'])
    .description('Forget the saved login')
    .action(() => {
      forgetLogin();
      print('Signed out. The token itself stays valid until it expires or is revoked.');
    });
}
