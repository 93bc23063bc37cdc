import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import qs from 'qs';

export interface Received {
  method: string;
  /** As it arrived, with its query. */
  url: string;
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  /** Parsed JSON or form. */
  body: any; // eslint-disable-line @typescript-eslint/no-explicit-any
}

export interface Answer {
  status?: number;
  headers?: Record<string, string>;
  body?: unknown;
}

/** `reset` drops the connection, and `silence` never answers. */
export type Reaction = Answer | 'reset' | 'silence';

export interface Loopback {
  url: string;
  requests: Received[];
  /** Replaces the next answer to a request that matches `METHOD /path`. With `afterActing`, the work is still done. */
  failNext(match: RegExp, reaction: Reaction, options?: { afterActing?: boolean }): void;
  close(): Promise<void>;
}

function react(response: ServerResponse, reaction: Reaction): void {
  if (reaction === 'silence') return;
  if (reaction === 'reset') return void response.destroy();
  const { status = 200, headers, body } = reaction;
  const raw = body === undefined || typeof body === 'string' || body instanceof Uint8Array;
  response.writeHead(status, { ...(!raw && { 'content-type': 'application/json' }), ...headers });
  response.end(raw ? body : JSON.stringify(body));
}

/** An HTTP server on 127.0.0.1 that records what it receives. */
export async function startLoopback(
  handle: (request: Received) => Reaction | Promise<Reaction>,
): Promise<Loopback> {
  const requests: Received[] = [];
  const faults: { match: RegExp; reaction: Reaction; afterActing?: boolean }[] = [];
  const server = createServer(async (incoming, response) => {
    const { method = '', url = '', headers } = incoming;
    const [path = '', search] = url.split('?');
    const sent = await text(incoming);
    const body =
      sent && headers['content-type']?.includes('json')
        ? JSON.parse(sent)
        : sent
          ? qs.parse(sent)
          : undefined;
    const request = {
      method,
      url,
      path,
      query: Object.fromEntries(new URLSearchParams(search)),
      headers,
      body,
    };
    requests.push(request);
    const at = faults.findIndex(({ match }) => match.test(`${method} ${path}`));
    const fault = at < 0 ? undefined : faults.splice(at, 1)[0];
    if (fault?.afterActing) await handle(request);
    react(response, fault?.reaction ?? (await handle(request)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    failNext: (match, reaction, options) => void faults.push({ match, reaction, ...options }),
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
