import type { IncomingMessage } from 'node:http';
import { Problem } from '@charter/contracts';
import {
  localhostAllowedHostnames,
  validateHostHeader,
  validateOriginHeader,
} from '@modelcontextprotocol/server';

const LOOPBACK = /^(::1$|(::ffff:)?127\.)/;

/**
 * Keeps web pages out, even one whose name has been rebound to this machine. A request from another machine may
 * use any name for us, since a browser would give itself away by its `Origin`.
 */
export function originGuard(publicUrl: string | undefined): (request: IncomingMessage) => void {
  const allowed = [...localhostAllowedHostnames(), ...[URL.parse(publicUrl ?? '')?.hostname ?? []].flat()];
  let lastAllowed: string | undefined;
  return ({ headers: { host = '', origin }, socket }) => {
    const known = host === lastAllowed || validateHostHeader(host, allowed).ok;
    if (known) lastAllowed = host;
    if ((known || !LOOPBACK.test(socket.localAddress ?? '')) && validateOriginHeader(origin, allowed).ok)
      return;
    throw new Problem(
      'forbidden',
      "The request's Host or Origin is not this server's. Behind a proxy, set CHARTER_PUBLIC_URL to its address.",
    );
  };
}
