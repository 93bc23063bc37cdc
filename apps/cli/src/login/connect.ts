import { createClient, httpTransport, type Client, type Transport } from '@charter/client';
import { EXIT, Failure } from '../exit.ts';
import type { Login } from './saved.ts';

export class Unreachable extends Failure {}

const NEVER_SENT = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'EHOSTUNREACH', 'ENETUNREACH']);

function explain(url: string, method: string, { code = '', message }: NodeJS.ErrnoException): Failure {
  if (code === 'ERR_INVALID_CHAR') return new Failure(`${message}. Use plain ASCII there.`, EXIT.usage);
  if (NEVER_SENT.has(code)) {
    return new Unreachable(
      `Nothing answers at ${url} (${code}). Start \`charter serve\`, or check CHARTER_URL.`,
    );
  }
  const advice =
    method === 'GET' ? 'Try again.' : 'The request may have taken effect: check before repeating it.';
  return new Unreachable(`The connection to ${url} failed (${message.trim()}). ${advice}`);
}

export function transportTo(url: string): Transport {
  const send = httpTransport(url);
  return (request, signal) =>
    send(request, signal).catch((error: NodeJS.ErrnoException) => {
      throw explain(url, request.method, error);
    });
}

export function connect(login: Login, workspace?: string): Client {
  const send = transportTo(login.url);
  const renewing: Transport = async (request, signal) => {
    login = await (await import('./renew.ts')).renewed(login);
    request.headers.authorization = `Bearer ${login.token}`;
    return send(request, signal);
  };
  return createClient({ transport: login.renewal ? renewing : send, token: login.token, workspace });
}
