import { once } from 'node:events';
import { createServer, type RequestListener, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Problem } from '@charter/contracts';

/** Longer than load balancers keep an idle connection, so that they are the ones to close it. */
const KEEP_ALIVE_MS = 72_000;

function send(response: ServerResponse, status: number, body: object): void {
  const type = body instanceof Problem ? 'application/problem+json' : 'application/json';
  response.writeHead(status, { 'content-type': type, 'cache-control': 'no-store' }).end(JSON.stringify(body));
}

/**
 * A process's HTTP port. It is bound before anything else starts, so that a port in use changes nothing, and
 * so that the probes answer while the process waits for what it depends on.
 */
export class Listener {
  readonly server: Server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    const url = request.url ?? '';
    if (/^\/(healthz|readyz)(\?|$)/.test(url)) void this.#probe(url, response);
    else if (this.#app) this.#app.handle(request, response);
    else {
      response.setHeader('connection', 'close').setHeader('retry-after', 1);
      send(response, 503, new Problem('unavailable', `Charter is ${this.#phase}. Try again shortly.`));
    }
  });
  #app?: { handle: RequestListener; failing(): Promise<string[]> };
  #phase: 'starting' | 'stopping' = 'starting';

  static async bind(host: string, port: number): Promise<Listener> {
    const listener = new Listener();
    await once(listener.server.listen({ host, port, backlog: 4_096 }), 'listening').catch((error: Error) => {
      throw 'code' in error && error.code === 'EADDRINUSE'
        ? new Problem('conflict', `Port ${port} is in use. Stop what uses it, or choose another with --port.`)
        : new Problem(
            'invalid',
            `Cannot listen on ${host} port ${port} (${error.message}). Check --host and --port.`,
          );
    });
    return listener;
  }

  /** Where a program on this machine reaches it. */
  get url(): string {
    const { address, family, port } = this.server.address() as AddressInfo;
    if (address === '0.0.0.0' || address === '::') return `http://127.0.0.1:${port}`;
    return `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`;
  }

  open(handle: RequestListener, failing: () => Promise<string[]>): void {
    this.#app = { handle, failing };
  }

  /** Refuses new requests, and resolves when the last one in flight has been answered. */
  async drain(): Promise<void> {
    this.#app = undefined;
    this.#phase = 'stopping';
    // Node closes only the connections that are idle at this moment, not those that become so.
    const sweep = setInterval(() => this.server.closeIdleConnections(), 20).unref();
    await new Promise((resolve) => this.server.close(resolve));
    clearInterval(sweep);
  }

  async #probe(url: string, response: ServerResponse): Promise<void> {
    if (url.startsWith('/healthz')) return send(response, 200, { status: 'ok' });
    const failing = (await this.#app?.failing()) ?? [this.#phase];
    if (failing.length === 0) send(response, 200, { status: 'ready' });
    else send(response, 503, { status: 'not-ready', failing });
  }
}
