import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { parseBody, type Json } from './client.ts';

export interface Received {
  method: string;
  /** With its query, exactly as it was sent. */
  url: string;
  headers: IncomingHttpHeaders;
  body: Json;
}

type Answer = { status?: number; headers?: Record<string, string>; body?: unknown } | void;
/** Gives the answer, `{ok: true}` by default. It may instead end or destroy `response`, or never settle. */
export type Responder = (request: Received, response: ServerResponse) => Answer | Promise<Answer>;

export interface Upstream {
  url: string;
  calls: Received[];
  /** Can be replaced at any time. */
  respond: Responder;
  stop(): Promise<void>;
}

/** An HTTP server on loopback that records what it receives. */
export async function startUpstream(respond: Responder = () => {}): Promise<Upstream> {
  const server = createServer(async (request, response) => {
    const sent = await text(request).catch(() => undefined);
    if (sent === undefined) return;
    const call = {
      method: request.method!,
      url: request.url!,
      headers: request.headers,
      body: parseBody(sent),
    };
    upstream.calls.push(call);
    const { status = 200, headers, body = { ok: true } } = (await upstream.respond(call, response)) ?? {};
    if (response.headersSent || response.destroyed) return;
    const isText = typeof body === 'string';
    response.writeHead(status, { 'content-type': isText ? 'text/plain' : 'application/json', ...headers });
    response.end(isText ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const upstream: Upstream = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    calls: [],
    respond,
    stop: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
  return upstream;
}
