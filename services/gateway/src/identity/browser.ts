import type { IncomingMessage } from 'node:http';
import { Problem } from '@charter/contracts';
import { parseCookie, stringifySetCookie, type SetCookie } from 'cookie';

/** Where people reach this gateway. It ends in a slash. */
export function publicUrlOf({ headers }: IncomingMessage): URL {
  const url = URL.parse(process.env.CHARTER_PUBLIC_URL || `http://${headers.host}`);
  if (!url) throw new Problem('invalid', 'Neither CHARTER_PUBLIC_URL nor the Host header is an address.');
  return new URL('/', url);
}

/** Browsers share cookies between a host's ports, so the port is in the name. */
function cookieName(purpose: string, { port, protocol }: URL): string {
  return `${protocol === 'https:' ? '__Host-' : ''}charter-${purpose}${port && `-${port}`}`;
}

export function cookieOf(request: IncomingMessage, purpose: string): string | undefined {
  return parseCookie(request.headers.cookie ?? '')[cookieName(purpose, publicUrlOf(request))];
}

export function cookieFor(
  request: IncomingMessage,
  purpose: string,
  cookie: Pick<SetCookie, 'value' | 'expires' | 'sameSite'>,
): string {
  const url = publicUrlOf(request);
  const secure = url.protocol === 'https:';
  return stringifySetCookie({ ...cookie, name: cookieName(purpose, url), path: '/', httpOnly: true, secure });
}

/**
 * A browser's token is in two halves. Scripts cannot read the cookie. Other sites cannot read the key, which the
 * console keeps and sends as a header, and nor can another server on this host, though it gets the cookie.
 */
export function browserTokenOf(request: IncomingMessage): string | undefined {
  const key = request.headers['charter-key'];
  const half = typeof key === 'string' && cookieOf(request, 'session');
  return half ? joinHalves(half, key) : undefined;
}

export function joinHalves(cookie: string, key: string): string {
  return `${cookie}.${key}`;
}
