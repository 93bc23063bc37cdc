// eslint-disable-next-line @typescript-eslint/no-explicit-any -- tests reach into replies of every shape
export type Json = any;
type Headers = Record<string, string>;

export interface Reply {
  status: number;
  /** Parsed if it is JSON, else the text. */
  body: Json;
  headers: Headers;
}

export interface SpawnOptions {
  task?: string;
  permissions?: string[];
  budget?: number;
  timeout?: number;
}

export function parseBody(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return text || undefined;
  }
}

/** The body of a reply that a test's set-up depends on. */
export function succeeded({ status, body }: Reply): Json {
  if (status >= 300) throw new Error(`HTTP ${status}: ${JSON.stringify(body)}`);
  return body;
}

/** Speaks to one gateway with one token. */
export class Client {
  readonly url: string;
  readonly token: string | undefined;
  readonly workspace: string | undefined;
  /** The session, where the token is a session's. */
  readonly id: string;

  constructor(url: string, token?: string, workspace?: string, id = '') {
    this.url = url;
    this.token = token;
    this.workspace = workspace;
    this.id = id;
  }

  /** A string body is sent as it is, anything else as JSON. */
  async send(method: string, path: string, body?: unknown, headers?: Headers): Promise<Reply> {
    const reply = await fetch(this.url + path, {
      method,
      redirect: 'manual',
      body: typeof body === 'string' ? body : JSON.stringify(body),
      headers: {
        ...(this.token && { authorization: `Bearer ${this.token}` }),
        ...(this.workspace && { 'charter-workspace': this.workspace }),
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
    });
    return {
      status: reply.status,
      body: parseBody(await reply.text()),
      headers: Object.fromEntries(reply.headers),
    };
  }

  get = (path: string, headers?: Headers) => this.send('GET', path, undefined, headers);
  post = (path: string, body: unknown = {}, headers?: Headers) => this.send('POST', path, body, headers);
  put = (path: string, body: unknown = {}, headers?: Headers) => this.send('PUT', path, body, headers);
  delete = (path: string, headers?: Headers) => this.send('DELETE', path, undefined, headers);

  do = (action: string, args: object = {}, key?: string) =>
    this.post('/v1/actions', { action, args }, key === undefined ? undefined : { 'idempotency-key': key });

  /** Starts a session, which is a child if this client is a session. Throws if that is refused. */
  async spawn(agent: string, options?: SpawnOptions): Promise<Client> {
    const { id, token } = succeeded(await this.post('/v1/sessions', { agent, task: 'A test', ...options }));
    return new Client(this.url, token, undefined, id);
  }

  /** The same caller, through another gateway. */
  via(url: string): Client {
    return new Client(url, this.token, this.workspace, this.id);
  }
}
