import { Problem } from '@charter/contracts';
import type { Dispatcher } from 'undici';
import type { ConnectorContext } from '../connector.ts';
import type { Auth } from '../definitions/schema.ts';
import { answerOf } from '../observation.ts';
import { exchange, type Request } from './exchange.ts';
import { outcomeOf } from './reply.ts';

const TOKEN_TIMEOUT = 30_000;

export interface Credential {
  headers?: Record<string, string>;
  /** An encoded `name=value`. */
  query?: string;
  /** Goes before the request's own path. */
  path?: string;
  /** Present where a fresh one can be fetched. Call it when the service refuses this one. */
  expire?(): void;
}

export type Credentials = () => Promise<Credential>;

interface Lease {
  credential: Credential;
  until: number;
}

export type Derive = (secret: string) => Lease | Promise<Lease>;

/** Derives a credential once for each value of the secret and each lifetime. Parallel calls share that work. */
export function credentialsFrom(context: ConnectorContext, name: string, derive: Derive): Credentials {
  let held: { secret: string; until: number; credential: Promise<Credential> } | undefined;
  return async () => {
    const secret = (await context.secret(name)).trim();
    if (held?.secret === secret && Date.now() < held.until) return held.credential;
    context.conceal(secret);
    const entry = { secret, until: Infinity, credential: obtain() };
    async function obtain(): Promise<Credential> {
      const { credential, until } = await derive(secret);
      entry.until = until;
      return until === Infinity ? credential : { ...credential, expire };
    }
    const expire = (): void => void (entry.until = 0);
    entry.credential.catch(expire);
    held = entry;
    return entry.credential;
  };
}

/** Asks for a short-lived bearer token, and plans to replace it a little before it ends. */
export async function leaseToken(
  dispatcher: Dispatcher,
  context: ConnectorContext,
  request: Request,
  read: (answer: Record<string, unknown>) => { token: unknown; seconds: number },
): Promise<Lease> {
  const reply = await exchange(dispatcher, request, Date.now() + TOKEN_TIMEOUT);
  const answer = answerOf(outcomeOf('The token service', reply, false), 'an access token');
  const { token, seconds } = read(Object(answer) as Record<string, unknown>);
  if (typeof token !== 'string') throw new Problem('upstream', 'The token service answered without a token.');
  context.conceal(token);
  const lifetime = (seconds > 0 ? seconds : 3600) * 1000;
  return {
    credential: { headers: { authorization: `Bearer ${token}` } },
    until: Date.now() + lifetime - Math.min(60_000, lifetime / 10),
  };
}

function deriveFor(auth: Auth, dispatcher: Dispatcher, context: ConnectorContext): Derive {
  const concealed = (value: string): string => (context.conceal(value), value);
  const basic = (pair: string): string => `Basic ${concealed(Buffer.from(pair).toString('base64'))}`;
  const lasting = (credential: Credential): Lease => ({ credential, until: Infinity });
  return (secret) => {
    switch (auth.type) {
      case 'bearer':
        return lasting({ headers: { authorization: `Bearer ${secret}` } });
      case 'header':
        return lasting({ headers: { [auth.name.toLowerCase()]: (auth.prefix ?? '') + secret } });
      case 'query':
        return lasting({
          query: `${encodeURIComponent(auth.name)}=${concealed(encodeURIComponent(secret))}`,
        });
      case 'basic':
        return lasting({
          headers: { authorization: basic(auth.user === undefined ? secret : `${auth.user}:${secret}`) },
        });
      case 'webhook': {
        const path = URL.parse(secret)?.pathname;
        if (!path)
          throw new Problem('invalid', "This integration's secret must be the webhook's whole address.");
        context.conceal(
          path.split('/').reduce((longest, part) => (part.length > longest.length ? part : longest)),
        );
        return lasting({ path });
      }
      case 'oauth': {
        const { origin, pathname } = new URL(auth.token_url);
        const { scope, audience } = auth;
        const form = {
          grant_type: 'client_credentials',
          ...(scope && { scope }),
          ...(audience && { audience }),
        };
        const request = {
          origin,
          method: 'POST',
          path: pathname,
          headers: {
            accept: 'application/json',
            authorization: basic(
              `${encodeURIComponent(auth.client_id)}:${concealed(encodeURIComponent(secret))}`,
            ),
            'content-type': 'application/x-www-form-urlencoded',
          },
          body: new URLSearchParams(form).toString(),
        };
        return leaseToken(dispatcher, context, request, (answer) => ({
          token: answer.access_token,
          seconds: Number(answer.expires_in),
        }));
      }
    }
  };
}

export function credentialsFor(
  { secret, auth = { type: 'bearer' } }: { secret?: string; auth?: Auth },
  dispatcher: Dispatcher,
  context: ConnectorContext,
): Credentials {
  return secret ? credentialsFrom(context, secret, deriveFor(auth, dispatcher, context)) : async () => ({});
}

export function withQuery(path: string, query: string | undefined): string {
  return query ? path + (path.includes('?') ? '&' : '?') + query : path;
}
