import { hash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { CharterError } from '@charter/client';
import { EXIT, Failure } from '../exit.ts';
import { connect } from '../login/connect.ts';
import { chooseCredentials, type Credentials } from '../login/credentials.ts';
import { loginFile, savedLogin, type Login } from '../login/saved.ts';

export interface AgentOptions {
  agent?: string;
  workspace?: string;
}

interface Kept {
  id: string;
  token: string;
  /** Tells one login from another without holding it. */
  login: string;
}

function isUnauthenticated(error: unknown): boolean {
  return error instanceof CharterError && error.code === 'unauthenticated';
}

/**
 * The one session that the hook and the MCP server of an agent share in this account. Each is a numbered file, and
 * the highest is current, so processes that renew at the same moment agree on the one whose file came first.
 */
export class AgentSession {
  readonly credentials: Credentials = chooseCredentials(process.env, savedLogin);
  private readonly options: AgentOptions;
  private readonly folder: string;

  constructor(options: AgentOptions) {
    this.options = options;
    const name = [this.credentials.url, options.workspace ?? '', options.agent].map((part) =>
      encodeURIComponent(part ?? ''),
    );
    this.folder = join(dirname(loginFile()), 'sessions', name.join(','));
  }

  /** Runs a request as the session. It is repeated only if it was refused for its token, and so did nothing. */
  async use<Reply>(request: (login: Login) => Promise<Reply>): Promise<Reply> {
    const { url, token } = this.credentials;
    if (token.startsWith('chs_')) return request({ url, token });
    const [number, kept] = this.latest();
    if (kept?.login === this.login) {
      try {
        return await request({ url, token: kept.token });
      } catch (error) {
        if (!isUnauthenticated(error)) throw error;
      }
    }
    if (kept && (await this.wasEnded(kept))) {
      throw new Failure(
        `The session ${kept.id} of ${this.options.agent} was ended, so no new one is opened. A person can run \`charter connect\` again to allow one.`,
      );
    }
    return request({ url, token: (await this.open(number + 1)).token });
  }

  /** The id of the kept session, if someone has ended it. */
  async ended(): Promise<string | undefined> {
    const [, kept] = this.latest();
    return kept && (await this.wasEnded(kept)) ? kept.id : undefined;
  }

  forget(): void {
    fs.rmSync(this.folder, { recursive: true, force: true });
  }

  private get login(): string {
    const { token } = this.credentials;
    // An identity provider's tokens come and go, and their subject stays.
    const [, claims] = token.split('.');
    const who = claims ? String(JSON.parse(Buffer.from(claims, 'base64url').toString()).sub) : token;
    return hash('sha256', who).slice(0, 16);
  }

  /** A session that has merely timed out may still wait for its actions. One that was ended may not. */
  private wasEnded({ id, token }: Kept): Promise<boolean> {
    return connect({ url: this.credentials.url, token })
      .wait({ id })
      .then(
        () => false,
        (error: unknown) => {
          if (error instanceof CharterError && error.code === 'not-found') return false;
          if (isUnauthenticated(error)) return true;
          throw error;
        },
      );
  }

  private latest(): [number, Kept | undefined] {
    const names = fs.existsSync(this.folder) ? fs.readdirSync(this.folder) : [];
    const number = Math.max(0, ...names.map(Number).filter(Number.isInteger));
    return [number, number > 0 ? this.read(number) : undefined];
  }

  private read(number: number): Kept {
    return JSON.parse(fs.readFileSync(join(this.folder, String(number)), 'utf8')) as Kept;
  }

  private async open(number: number): Promise<Kept> {
    const { agent, workspace } = this.options;
    if (!agent)
      throw new Failure(
        "Name the agent with --agent, or set CHARTER_TOKEN to a session's token.",
        EXIT.usage,
      );
    const person = connect(this.credentials, workspace);
    const { id, token } = await person.spawn({ agent, task: 'Work through a connected harness' });
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const draft = join(this.folder, id);
    fs.writeFileSync(draft, JSON.stringify({ id, token, login: this.login }), { mode: 0o600 });
    try {
      fs.linkSync(draft, join(this.folder, String(number)));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      await person.end({ id });
    } finally {
      fs.rmSync(draft);
    }
    fs.rmSync(join(this.folder, String(number - 2)), { force: true });
    return this.read(number);
  }
}
