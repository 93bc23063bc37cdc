import { readFileSync } from 'node:fs';
import { EXIT, Failure } from '../exit.ts';
import type { Login } from './saved.ts';

export const DEFAULT_URL = 'http://127.0.0.1:7700';

export interface Credentials extends Login {
  /** From the saved login, which any program in this account could be using. */
  saved: boolean;
}

export function serverUrl(text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new Failure(`The server's address must look like ${DEFAULT_URL}. Check CHARTER_URL.`, EXIT.usage);
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
}

function tokenIn(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Failure(`CHARTER_TOKEN_FILE names ${file}, which cannot be read (${code}).`);
  }
}

export function chooseCredentials(env: NodeJS.ProcessEnv, savedLogin: () => Login | undefined): Credentials {
  const url = env.CHARTER_URL ? serverUrl(env.CHARTER_URL) : undefined;
  // Even an empty one: a script that failed to get its token must not carry on as the owner.
  if (env.CHARTER_TOKEN !== undefined || env.CHARTER_TOKEN_FILE !== undefined) {
    const variable = env.CHARTER_TOKEN === undefined ? 'CHARTER_TOKEN_FILE' : 'CHARTER_TOKEN';
    const token = (env.CHARTER_TOKEN ?? tokenIn(env.CHARTER_TOKEN_FILE!)).trim();
    if (!/^[!-~]+$/.test(token)) {
      throw new Failure(
        `${variable} is set but holds no token. Set it to one, or unset it to use your login.`,
      );
    }
    return { url: url ?? serverUrl(savedLogin()?.url ?? DEFAULT_URL), token, saved: false };
  }
  const login = savedLogin();
  if (!login) {
    throw new Failure(
      'You are not signed in. Run `charter login` or set CHARTER_TOKEN. The first `charter serve` signs you in.',
    );
  }
  const home = serverUrl(login.url);
  if (url !== undefined && url !== home) {
    throw new Failure(
      `Your login is for ${home}, but CHARTER_URL is ${url}. Set CHARTER_TOKEN, or run \`charter login\` for it.`,
    );
  }
  return { ...login, url: home, saved: true };
}
