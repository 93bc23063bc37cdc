import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Provider } from '@charter/oidc';
import { Failure } from '../exit.ts';

export interface Renewal {
  provider: Provider;
  expiresAt: number;
  refreshToken?: string;
}

export interface Login {
  url: string;
  token: string;
  /** Set where an identity provider issued the token. */
  renewal?: Renewal;
}

export function loginFile(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'charter', 'login.json');
}

export function saveLogin({ url, token, renewal }: Login): void {
  const file = loginFile();
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  // A new file, so that the token never lands in one that others could already read.
  const draft = `${file}.${process.pid}`;
  writeFileSync(draft, `${JSON.stringify({ url, token, renewal })}\n`, { mode: 0o600 });
  renameSync(draft, file);
}

export function savedLogin(): Login | undefined {
  try {
    const { url, token, renewal } = JSON.parse(readFileSync(loginFile(), 'utf8')) as Login;
    return { url: url.trim(), token: token.trim(), renewal };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new Failure(`The saved login in ${loginFile()} cannot be read. Run \`charter login\` again.`);
  }
}

export function forgetLogin(): void {
  rmSync(loginFile(), { force: true });
}
