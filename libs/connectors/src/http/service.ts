import { setTimeout as sleep } from 'node:timers/promises';
import { traceHeaders } from '@charter/telemetry';
import { Agent, type Dispatcher } from 'undici';
import type { Outcome } from '../connector.ts';
import { before } from '../deadline.ts';
import { type Credentials, withQuery } from './credentials.ts';
import { exchange, headerOf, type NoReply, type Reply } from './exchange.ts';
import { outcomeOf, tryAgainIn, waitOf } from './reply.ts';

const LONGEST_WAIT = 5_000;
const MOST_REPEATS = 4;

/** A request whose path starts from the service's address. */
export interface Call {
  method: string;
  path: string;
  headers?: Record<string, string>;
  body?: string;
}

export interface ServiceOptions {
  name: string;
  url: string;
  headers?: Record<string, string>;
  credentials(dispatcher: Dispatcher): Credentials;
  /** Lets a read follow redirects within the service's origin. Nothing ever follows one to another origin. */
  followsRedirects?: boolean;
  /** Where one rate limit covers every call, and calling on regardless is punished. */
  sharesRateLimit?: boolean;
}

/** One HTTP API, with its connections and credentials. */
export class Service {
  readonly #options: ServiceOptions;
  readonly #agent = new Agent({ connections: 256 });
  readonly #origin: string;
  readonly #base: string;
  readonly #headers: Record<string, string>;
  readonly #credentials: Credentials;
  #limitedUntil = 0;

  constructor(options: ServiceOptions) {
    const { origin, pathname } = new URL(options.url);
    const given = Object.entries(options.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
    this.#options = options;
    this.#origin = origin;
    this.#base = pathname.replace(/\/$/, '');
    this.#headers = {
      accept: 'application/json, */*;q=0.5',
      'user-agent': 'charter',
      ...Object.fromEntries(given),
    };
    this.#credentials = options.credentials(this.#agent);
  }

  /** Rejects only if nothing was sent. */
  async send(call: Call, effect: boolean, deadline: number): Promise<Outcome> {
    return this.outcomeOf(await this.request(call, effect, deadline), effect);
  }

  outcomeOf(reply: Reply | NoReply, effect: boolean): Outcome {
    return outcomeOf(this.#options.name, reply, effect);
  }

  /** A call with an effect goes out again only after a 401 for a token that can be renewed. */
  async request(call: Call, effect: boolean, deadline: number): Promise<Reply | NoReply> {
    const { name, followsRedirects, sharesRateLimit } = this.#options;
    const trace = traceHeaders();
    let renewed = false;
    let redirected: string | undefined;
    for (let repeats = 0; ; repeats++) {
      const held = this.#limitedUntil - Date.now();
      if (held > 0) return { sent: false, fault: tryAgainIn(held).slice(0, -1).toLowerCase() };
      const credential = await before(deadline, this.#credentials(), `the credentials of ${name}`);
      const own = credential.path
        ? credential.path + call.path.replace(/^\/(?=\?|$)/, '')
        : this.#base + call.path;
      const path = redirected ?? own;
      const request = {
        ...call,
        origin: this.#origin,
        path: withQuery(path, credential.query),
        headers: { ...this.#headers, ...trace, ...call.headers, ...credential.headers },
      };
      const reply = await exchange(this.#agent, request, deadline);
      if ('fault' in reply || reply.status < 300 || repeats === MOST_REPEATS) return reply;

      const wait = waitOf(reply, Date.now());
      if (reply.status === 401 && credential.expire && !renewed) {
        credential.expire();
        renewed = true;
      } else if (wait !== undefined) {
        if (!effect && wait <= LONGEST_WAIT && Date.now() + wait < deadline) await sleep(wait);
        else {
          if (sharesRateLimit) this.#limitedUntil = Date.now() + Math.min(wait, 3_600_000);
          return reply;
        }
      } else {
        const location = reply.status < 400 && headerOf(reply, 'location');
        const next = location ? URL.parse(location, this.#origin + path) : null;
        if (effect || call.body || !followsRedirects || next?.origin !== this.#origin) return reply;
        redirected = next.pathname + next.search;
      }
    }
  }

  close(): Promise<void> {
    return this.#agent.close();
  }
}
